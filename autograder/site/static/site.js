// On a phone, the theme leaves its table of contents open over the section that was chosen.
document.addEventListener("click", (event) => {
  if (event.target.closest(".toc-tree a")) document.getElementById("__toc").checked = false;
});
