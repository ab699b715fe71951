"""Data and weights that are too large to bundle. Each is fetched once, checked and cached."""

import gzip
import os
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor

from trainlab.data import Splits
from trainlab.errors import TrainlabError

# pooch, huggingface_hub and safetensors are imported where they are used: grading needs none.


TIMEOUT = 10  # seconds of silence from a server
VALIDATION = 2000  # the last training images, as in the bundled Fashion-MNIST


class Unavailable(TrainlabError):
    """A file is not in the cache, and no sound copy could be fetched."""


@dataclass(frozen=True)
class WebFile:
    url: str
    checksums: tuple[str, ...]  # the SHA-256 of each copy that is accepted

    def download(self, folder: Path) -> Path:
        import pooch

        path = folder / "download"
        pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT)(self.url, str(path), None)
        return path


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    checksums: tuple[str, ...]

    @property
    def url(self) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.repository, self.name)

    def download(self, folder: Path) -> Path:
        from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download

        # With no network this fails at once, where the download would keep on trying.
        get_hf_file_metadata(self.url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        return Path(hf_hub_download(self.repository, self.name, local_dir=folder))


Remote = WebFile | HubFile

# The second checksum is that of Debian's copy: the same data under another gzip header.
_ZALANDO = "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion"
FASHION = (
    WebFile(
        f"{_ZALANDO}/train-images-idx3-ubyte.gz",
        (
            "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
            "b0564c3eedabfbf835052cff8503ea422014ce006caf5b757f851416ee8300c7",
        ),
    ),
    WebFile(
        f"{_ZALANDO}/train-labels-idx1-ubyte.gz",
        (
            "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
            "0ae29f65d86684f32d1b9c85147786c547b9c6aebcaf235f0400a0cce308b056",
        ),
    ),
    WebFile(
        f"{_ZALANDO}/t10k-images-idx3-ubyte.gz",
        (
            "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
            "cc1d090a38ace84dfa1aa66e3ada7c336ef481a96936906477e6dd344da56eaa",
        ),
    ),
    WebFile(
        f"{_ZALANDO}/t10k-labels-idx1-ubyte.gz",
        (
            "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
            "8d3605d196f4be44669e46906da9733c8131fef761fdbfec72c424d5222f1a05",
        ),
    ),
)
CIFAR10 = WebFile(
    "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz",
    ("c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",),
)
RESNET18 = HubFile(
    "timm/resnet18.a1_in1k",
    "model.safetensors",
    ("80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",),
)


def cache() -> Path:
    """The folder that `TRAINLAB_CACHE` names, or else the system's usual one for caches."""
    import pooch

    return Path(os.environ.get("TRAINLAB_CACHE") or pooch.os_cache("trainlab")).expanduser()


def fashion_pixel_splits() -> Splits[np.ndarray]:
    """All of Fashion-MNIST (31 MB): uint8 (N, 1, 28, 28); 58,000, then 2,000 and 10,000."""
    x, y, x_test, y_test = (
        np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8) for path in fetch(*FASHION)
    )
    train, test = (pixels[16:].reshape(-1, 1, 28, 28) for pixels in (x, x_test))  # after the header
    return _splits(train, y[8:], test, y_test[8:])


def cifar10_pixel_splits() -> Splits[np.ndarray]:
    """CIFAR-10 (170 MB): uint8 (N, 3, 32, 32); 48,000, then 2,000 and 10,000."""
    with tarfile.open(fetch(CIFAR10)[0]) as archive:
        files = {
            Path(member.name).name: file.read()
            for member in archive
            if (file := archive.extractfile(member))
        }
    train = b"".join(files[f"data_batch_{number}.bin"] for number in range(1, 6))
    train_rows, test_rows = (
        np.frombuffer(content, np.uint8).reshape(-1, 1 + 3 * 32 * 32)  # a label, then the pixels
        for content in (train, files["test_batch.bin"])
    )
    x, x_test = (rows[:, 1:].reshape(-1, 3, 32, 32) for rows in (train_rows, test_rows))
    return _splits(x, train_rows[:, 0], x_test, test_rows[:, 0])


def resnet18_weights() -> dict[str, Tensor]:
    """The state dict of a ResNet-18 that was trained on ImageNet (47 MB)."""
    from safetensors.torch import load_file

    return load_file(fetch(RESNET18)[0])


def or_skip[Loaded](load: Callable[[], Loaded], instead: str = "") -> Loaded | None:
    """`load()`; or, if its download fails, None and a printed sentence on what to do.

    instead: what the cell does without the download, to open that sentence.
    """
    try:
        return load()
    except Unavailable as problem:
        print(f"{instead}, because {problem}" if instead else problem)
        return None


def fetch(*remotes: Remote) -> list[Path]:
    """Where each file lies in the cache. One that is missing or damaged is downloaded first."""
    missing = [remote for remote in remotes if not _is_sound(_place(remote), remote)]
    for index, remote in enumerate(missing):
        if cause := _download(remote):
            urls = " and ".join(other.url for other in missing[index:])
            raise Unavailable(
                f"{_place(remote).name} {cause}: fetch {urls} by other means, "
                f"save in {cache()} and run this again."
            )
    return [_place(remote) for remote in remotes]


def _download(remote: Remote) -> str:
    """Put `remote` in the cache whole, or say what went wrong."""
    try:
        cache().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache()) as folder:
            path = remote.download(Path(folder))
            if not _is_sound(path, remote):
                return "was refused, because the download does not match its checksum"
            path.replace(_place(remote))
    except Exception as error:  # each library, and each version of it, has its own types
        return f"could not be downloaded ({type(error).__name__})"
    return ""


def _place(remote: Remote) -> Path:
    return cache() / remote.url.rpartition("/")[2]


def _is_sound(path: Path, remote: Remote) -> bool:
    import pooch

    return path.is_file() and pooch.file_hash(str(path)) in remote.checksums


def _splits(
    x: np.ndarray, y: np.ndarray, x_test: np.ndarray, y_test: np.ndarray
) -> Splits[np.ndarray]:
    x, y, end = x.copy(), y.astype(np.int64), len(x) - VALIDATION
    return Splits(x[:end], y[:end], x[end:], y[end:], x_test.copy(), y_test.astype(np.int64))
