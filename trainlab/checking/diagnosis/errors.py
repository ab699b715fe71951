"""The common errors of Python, NumPy and torch, in plain words."""

import re

from trainlab.checking.diagnosis.evidence import Evidence
from trainlab.checking.failures import Error

MIXED_DTYPES = r"same dtype|expected scalar type|Found dtype|dtypes match|Expected self.dtype"
DTYPE = r"\b(?:Half|BFloat16|Float|Double|Byte|Char|Short|Int|Long|Bool)\b"

# A pattern for "Kind: message", and its explanation, in which {0} is the pattern's first group.
MEANINGS = {
    r"size of tensor a|not be broadcast|doesn't match the broadcast shape|non-broadcastable"
    r"|expanded size of the tensor|could not broadcast|cannot be broadcast": (
        "Two arrays in that line have shapes that do not fit together. Broadcasting lines shapes "
        "up from the right, so print both. A reduction drops its axis unless you ask to keep it, "
        "and indexing with `None` adds one."
    ),
    r"shapes cannot be multiplied|mismatch in its core dimension|not aligned|size mismatch, got"
    r"|inconsistent tensor size|Expected size for first two dimensions": (
        "In a matrix product, the last axis on the left must be as long as the first matrix axis "
        "on the right. Print both shapes: one may need a transpose, or you may want `*`."
    ),
    r"Dimension out of range|AxisError|too many indices": (
        "That line needs an axis that the array does not have. Print its shape: axes count from "
        "0, and an earlier reduction or index may have removed one."
    ),
    r"is invalid for input of size|cannot reshape array": (
        "A reshape must keep the number of elements. Take the sizes from the input's shape."
    ),
    r"view size is not compatible": "`view` needs contiguous memory, and `reshape` does not.",
    r"Boolean value of Tensor|truth value of an array": (
        "`if`, `and`, `or` and Python's own `max` and `min` need one truth value, and here they "
        "get one for each element. `where`, `maximum`, `&` and `|` work element by element."
    ),
    r"only one element tensors|cannot be converted to Scalar|only (?:length-1|0-dimensional) arr"
    r"|only integer tensors of a single": (
        "Something in that line takes a single number, as `math`'s functions, `float` and "
        "`.item()` do, and it gets a whole array."
    ),
    r"leaf Variable that requires grad": (
        "That line writes in place into a tensor whose gradient autograd tracks. To update a "
        "parameter, do so under `torch.no_grad()`. Otherwise, make a new tensor."
    ),
    r"modified by an inplace operation": (
        "You overwrite a tensor that autograd needs for the backward pass. Look for `+=`, `*=`, "
        "assignment to elements, and methods that end in `_`."
    ),
    r"call numpy\(\) on Tensor": (
        "That line hands a tensor to NumPy, which autograd cannot follow. Use torch's function."
    ),
    r"does not require grad and does not have a grad_fn": (
        "Autograd does not track that tensor. It loses track at `.item()`, `.detach()` and "
        "`torch.tensor(...)`, and under `torch.no_grad()`."
    ),
    r"backward through the graph a second time": (
        "A graph serves one backward pass. Something computed once is reused in a later step."
    ),
    r"Cannot cast ufunc|can't be cast to the desired output type": (
        "An in-place operation keeps the array's dtype, and this result does not fit into it. "
        "Make a new array."
    ),
    MIXED_DTYPES: (
        "That line mixes two dtypes. A new tensor is float32 or int64 unless you say otherwise, "
        "so take the dtype from the input."
    ),
    r"could not infer output dtype|only support floating point|not implemented for '(?:Long|Bool)"
    r"|with (?:a|two) bool tensors?|on a bool tensor|numpy boolean": (
        "That operation does not take this dtype. It often needs floating-point numbers, and gets "
        "integers, or the truth values that a comparison gives."
    ),
    r"used as indices must be|Expected dtype int\S* for index|indices must be integers"
    r"|only integers, slices|cannot be interpreted as an integer|only applicable to index tensor": (
        "An index or a size must be an integer. `/` always gives a float, and `//` does not."
    ),
    r"out of bounds|index out of range|Class values must be smaller": (
        "An index is past the end of its axis. Check which axis it runs along, and where it stops."
    ),
    r"shape mismatch: indexing|shape of the mask|Index tensor must have the same number": (
        "The index does not have the shape that this way of indexing needs. Print both shapes."
    ),
    r"torch\.return_types": (
        "Given an axis, torch's `max`, `min`, `median` and `sort` return a pair: the values and "
        "their indices."
    ),
    r"'NoneType'": "Something in that line is `None`, and the code treats it as a value.",
    r"'(?:builtin_function_or_method|method)'": "Does a method lack its brackets, `()`?",
    r"'numpy\.\w+' object has no attribute|must be Tensor, not numpy|got \(numpy"
    r"|keyword argument '(?:dim|keepdim)'": (
        "Does that line treat a NumPy array as a tensor? NumPy has its own functions, and says "
        "`axis` and `keepdims`."
    ),
    r"'Tensor' object has no attribute '(\w+)'": (
        "A tensor has no `{0}`. Check the spelling, and that it is not NumPy's name."
    ),
    r"must be Tensor, not (?:float|int|list)|'(?:float|int|list)' object has no attribute": (
        "That line treats a plain Python number or list as something else, often a tensor. "
        "`math` has the functions for plain numbers."
    ),
    r"invalid combination of arguments|unexpected keyword argument|positional arguments?\b": (
        "A call does not fit the function's parameters. Compare the call with its `help`, and "
        "your own signature with the stub's."
    ),
    r"NameError: name '(\w+)'": (
        "Nothing defines `{0}`. Check its spelling, and import or define it in this cell."
    ),
    r"UnboundLocalError.*?'(\w+)'": "On some path, your code reads `{0}` before it assigns it.",
    r"values to unpack|iteration over a 0-d": (
        "That line unpacks another number of values than there are. Does it assume a fixed "
        "number of axes?"
    ),
    r"math domain error|expected a (?:nonnegative|positive) input": (
        "That line takes the root or the logarithm of a number that is negative, or 0."
    ),
    r"unsupported operand type|can't multiply sequence": (
        "That operator does not work on these types. A Python list is not an array, and `^` is "
        "not a power."
    ),
    r"ZeroDivisionError": "That line divides by something that is 0 for this input.",
    r"before Module\.__init__|no attribute '_(?:modules|parameters|backward_hooks)'": (
        "A module's `__init__` must call `super().__init__()` first."
    ),
    r"in loading state_dict": (
        "`load_state_dict` wants every name of the model, each with the shape that it has there."
    ),
    r"(?:stack expects each|Sizes of tensors must match|all input arrays must have)": (
        "That line joins arrays whose shapes differ. Print them."
    ),
}


def note(evidence: Evidence) -> str:
    error = evidence.found.readings[evidence.failed[0]].error
    said = f"{error.kind}: {error.message}" if error and error.kind else ""
    for pattern, meaning in MEANINGS.items():
        if match := re.search(pattern, said):
            return meaning.format(*match.groups())
    return ""


def gist(error: Error) -> tuple[str, str | frozenset[str]]:
    """An error without the wording that differs between a student's versions and the pack's.

    Python 3.13 says "float division by zero", and 3.14 "division by zero". torch rewords its
    complaints of mixed dtypes, but always names the dtypes. It may also begin a message with
    the operation's name.
    """
    if error.kind == "ZeroDivisionError":
        return error.kind, ""
    dtypes = frozenset(re.findall(DTYPE, error.message))
    if len(dtypes) > 1 and re.search(MIXED_DTYPES, error.message):
        return error.kind, dtypes
    return error.kind, re.sub(r"^\w+: ", "", error.message)
