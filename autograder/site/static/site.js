// On a phone, the theme leaves its table of contents open over the section that was chosen.
document.addEventListener("click", (event) => {
  if (event.target.closest(".toc-tree a")) document.getElementById("__toc").checked = false;
});

// On a phone, long names in code may break across lines, but an --option must keep its dashes.
for (const word of document.querySelectorAll("code.literal span.pre")) {
  word.classList.toggle("flag", word.textContent.startsWith("--"));
}
