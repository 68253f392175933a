"""Loads a problem.py, and puts its faults down to a file and a line."""

import hashlib
import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

SIGNATURES = {"inputs": "job, rng", "outputs": "job", "check": "job, inputs, outputs"}


class ContractError(Exception):
    """A declaration or a result that the harness cannot use."""


class RowError(Exception):
    """Ends a row with this status. The text has the file, the line and the cause."""

    def __init__(self, status: str, text: str) -> None:
        super().__init__(text)
        self.status = status


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.parent.resolve()
        self.module = ModuleType("problem")
        self.module.__file__ = str(path)
        self._text = b""

    def load(self) -> str:
        """Runs the file, and returns a hash of the user's code."""
        known = set(sys.modules)
        sys.modules[self.module.__name__] = self.module
        sys.path.insert(0, str(self.folder))
        sys.dont_write_bytecode = True
        with self.blaming(""):
            self._text = self.path.read_bytes()
            exec(compile(self._text, self.path, "exec"), vars(self.module))
        for name, parameters in SIGNATURES.items():
            with self.blaming(name):
                try:
                    inspect.signature(getattr(self.module, name)).bind(*parameters.split())
                except (AttributeError, TypeError):
                    raise ContractError(f"it needs a function {name}({parameters})") from None
        return self._hash([sys.modules[name] for name in set(sys.modules) - known])

    def _hash(self, imported: list[ModuleType]) -> str:
        """Of what it has imported, installed packages aside, and what it may from its folder."""
        files = {Path(file) for each in imported if (file := getattr(each, "__file__", None))}
        library = Path(inspect.__file__).parent
        own = {
            file.resolve()
            for file in files | set(self.folder.rglob("*.py"))
            if not file.is_relative_to(library)
            and not {"site-packages", "dist-packages"} & set(file.parts)
            and file.is_file()
        }
        digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in own)
        return hashlib.sha256(b"".join([self._text, *digests])).hexdigest()

    def call(self, name: str, *arguments: Any) -> Any:
        return getattr(self.module, name)(*arguments)

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Turns any exception into a RowError. One from outside the user's code is put down to the
        definition of `name`."""
        try:
            yield
        except (Exception, SystemExit) as error:
            status = "failed"
            if isinstance(error, NotImplementedError | MemoryError):
                status = "unsupported"
            elif isinstance(error, AssertionError) and name == "check":
                status = "wrong"
            raise RowError(status, self._explain(error, name, status)) from error

    def _explain(self, error: BaseException, name: str, status: str) -> str:
        if isinstance(error, SyntaxError) and error.filename:
            return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if self._owns(frame.filename)]
        place = f"{own[-1].filename}:{own[-1].lineno}" if own else self._definition(name)
        text = str(error).strip()
        if text and (status != "failed" or isinstance(error, ContractError)):
            return f"{place}: {text}"
        return f"{place}: {type(error).__name__}: {text or (own[-1].line if own else '')}"

    def _owns(self, file: str) -> bool:
        return not file.startswith("<") and Path(file).resolve().is_relative_to(self.folder)

    def _definition(self, name: str) -> str:
        found = re.search(rb"^(def )?%b *[(=:]" % name.encode(), self._text, re.MULTILINE)
        if not (name and found):
            return str(self.path)
        line = self._text.count(b"\n", 0, found.start()) + 1
        return f"{self.path}:{line}"
