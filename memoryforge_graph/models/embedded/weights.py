"""Find a model's GGUF file, downloading and converting it on first use."""

import os
import shutil
import sys
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock
from huggingface_hub import hf_hub_download, list_repo_files
from tqdm import tqdm

from memoryforge_graph.errors import InputError, MemoryForgeError, ModelError
from memoryforge_graph.models.cache_folder import cache_folder
from memoryforge_graph.models.embedded.convert import convert
from memoryforge_graph.models.failures import redact

DEFAULT = "HuggingFaceTB/SmolLM3-3B"
# The hub models that we can convert, with what follows the start of the assistant's turn.
CONVERTIBLE = {
    DEFAULT: r"<think>\n\n</think>\n",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "",
}
_FILES = ["config.json", "tokenizer.json", "model*.safetensors"]
_GGUF_SHARE = 0.35


def gguf_file(name: str) -> Path:
    """The file for a path, a convertible hub model, or `owner/repository/file.gguf` on the hub."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    on_hub = (
        name.endswith(".gguf") and name.count("/") >= 2 and not name.startswith(("/", ".", "~"))
    )
    if name not in CONVERTIBLE and (not on_hub or Path(path.parts[0]).exists()):
        raise InputError(
            f"There is no file {name}. After local: give a GGUF file's path, its hub name as "
            f"owner/repository/file.gguf, or one of {', '.join(CONVERTIBLE)}."
        )
    target = cache_folder("models") / f"{name.removesuffix('.gguf').replace('/', '--')}.gguf"
    with FileLock(f"{target}.lock"):
        if not target.exists():
            _fetch(name, target)
    return target


def _fetch(name: str, target: Path) -> None:
    # The folder outlives a failure, so that the files already downloaded are kept.
    folder = target.with_suffix(".download")
    try:
        if name in CONVERTIBLE:
            finished = _download_and_convert(name, folder)
        else:
            owner, repository, file = name.split("/", 2)
            found = hf_hub_download(f"{owner}/{repository}", file, dry_run=True)
            _announce(name, found.file_size or 0, found.file_size or 0, folder)
            finished = Path(hf_hub_download(f"{owner}/{repository}", file, local_dir=folder))
    except MemoryForgeError:
        raise
    except Exception as error:
        raise ModelError(
            f"Could not fetch {name} from huggingface.co ({redact(str(error))[:300]}). "
            "Check the connection and the free space, then run the same command again."
        ) from None
    os.replace(finished, target)
    shutil.rmtree(folder)


def _download_and_convert(name: str, folder: Path) -> Path:
    # File by file: `snapshot_download` lists them by commit, which not every mirror of the hub can.
    wanted = [file for file in list_repo_files(name) if any(fnmatch(file, p) for p in _FILES)]
    files = [hf_hub_download(name, file, local_dir=folder, dry_run=True) for file in wanted]
    size = sum(file.file_size or 0 for file in files)
    missing = sum(file.file_size or 0 for file in files if file.will_download)
    _announce(name, size, missing + int(size * _GGUF_SHARE), folder)
    for file in wanted:
        hf_hub_download(name, file, local_dir=folder)
    with tqdm(desc="Converting", total=size, unit="B", unit_scale=True, leave=False) as bar:
        convert(folder, folder / "model.gguf", bar.update)
    return folder / "model.gguf"


def _announce(name: str, size: int, needed: int, folder: Path) -> None:
    free = shutil.disk_usage(folder.parent).free
    if free < needed:
        raise ModelError(
            f"{name} needs {needed / 1e9:.1f} GB free in {folder.parent}, which has "
            f"{free / 1e9:.1f} GB. Make room, or set MEMORYFORGE_CACHE to another folder."
        )
    print(f"Downloading {name} ({size / 1e9:.1f} GB), once, to {folder.parent}", file=sys.stderr)
