"""Makes and checks frames. A frame is one job's arrays, in a file that both processes map."""

import mmap
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.problem import buffers, declarations
from tilesweep.problem.buffers import Buffer
from tilesweep.problem.source import ContractError, Source

Request = dict[str, Any]


class Data(Mapping[str, NDArray[Any]]):
    """job["data"]. It notes whether it is read, since a row must not name data that it ignored."""

    def __init__(self, described: dict[str, Any], memory: mmap.mmap) -> None:
        self.was_read = False
        self._arrays = {each["name"]: Buffer(**each).view(memory) for each in described["arrays"]}
        self._arrays["bounds"] = np.array(described["bounds"], "f4")

    def __getitem__(self, name: str) -> NDArray[Any]:
        self.was_read = True
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


def _job(request: Request, memory: mmap.mmap) -> dict[str, Any]:
    job: dict[str, Any] = dict(request["job"])
    return job | {"data": Data(request["data"], memory)} if "data" in request else job


def _named(result: Any, function: str, what: str) -> dict[Any, Any]:
    if not isinstance(result, Mapping):
        raise ContractError(f"{function}() must return a dict of {what}, not {result!r:.40}")
    return dict(result)


class Frames:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._block = declarations.block_of(source)
        self._mapped: dict[int, mmap.mmap] = {}  # mapping afresh would fault each page in again

    def _inputs(self, job: dict[str, Any], seed: int) -> dict[str, NDArray[Any]]:
        made = self._source.call("inputs", dict(job), np.random.default_rng(seed))
        arrays = _named(made, "inputs", "arrays")
        for name, array in arrays.items():
            if not isinstance(array, np.ndarray | np.generic):
                raise ContractError(f"'{name}' must be a NumPy array, not {type(array).__name__}")
        if "data" in job and not job["data"].was_read:
            raise NotImplementedError('inputs() reads nothing of job["data"]')
        if self._block:
            name, dtype = self._block
            if name not in arrays or arrays[name].dtype != dtype or arrays[name].size != 1:
                raise ContractError(f"inputs() must give '{name}', one record of the block's dtype")
            record = np.array(arrays.pop(name)).reshape(())
            record["n"] = job["n"]
            arrays = {name: record, **arrays}
        return {name: np.asarray(array) for name, array in arrays.items()}

    def fill(self, request: Request, file: int) -> dict[str, Any]:
        """Appends the inputs to the dataset's arrays in `file`, and places the outputs after."""
        job = _job(request, mmap.mmap(file, 0))
        with self._source.blaming("inputs"):
            arrays = self._inputs(job, request["seed"])
            laid = [Buffer.of(name, "input", a.dtype, a.shape) for name, a in arrays.items()]
        with self._source.blaming("outputs"):
            outputs = _named(self._source.call("outputs", job), "outputs", "(dtype, count)")
            if not outputs:
                raise ContractError("outputs() names no buffer")
            for name in sorted(outputs.keys() & arrays.keys()):
                raise ContractError(f"'{name}' is an input too, and inputs must stay unchanged")
            laid += [Buffer.of_output(name, declared) for name, declared in outputs.items()]
        with self._source.blaming("inputs"):
            if "rooms" in request:
                rooms = [Buffer(**room) for room in request["rooms"]]
                laid = buffers.fit(laid, rooms, exactly=not self._block)
            size = buffers.place(laid, os.fstat(file).st_size)
            with os.fdopen(file, "wb", closefd=False) as stream:
                for buffer in laid[: len(arrays)]:
                    buffer.store(arrays[buffer.name], stream, request["stale"])
        return {"buffers": [asdict(buffer) for buffer in laid], "bytes": size}

    def check(self, request: Request, file: int) -> dict[str, Any]:
        if request["frame"] not in self._mapped:
            self._mapped[request["frame"]] = mmap.mmap(file, 0)
        memory = self._mapped[request["frame"]]
        job = _job(request, memory) | {"ordered": request["ordered"]}
        laid = [Buffer(**each) for each in request["buffers"]]
        inputs, outputs = (
            {buffer.name: buffer.view(memory) for buffer in laid if buffer.role == role}
            for role in ("input", "output")
        )
        with self._source.blaming("check"):
            result = self._source.call("check", job, inputs, outputs)
            if not isinstance(result, bool | np.bool_ | None):
                raise ContractError(f"check() must assert, and not return {result!r:.40}")
            if result is not None and not result:
                raise AssertionError("check() returned False")
        return {}

    def forget(self, request: Request, _file: int) -> dict[str, Any]:
        self._mapped.pop(request["frame"], None)
        return {}
