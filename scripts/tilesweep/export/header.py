"""`--as c`: runtime/c under the export's own prefix, and the variants' data, as one header."""

import re
import textwrap
from collections.abc import Iterable
from typing import Any

from tilesweep.export import needs
from tilesweep.export.library import RUNTIME, Library, capacity, fixed_dims, render
from tilesweep.export.needs import LARGEST_ALIGNMENT, Entry, Pass

_SOURCES = ("barrier.h", "bundle.h", "device.h", "kernel.h", "frame.h")
_SCRATCH = "scratch"
# The minor version of Vulkan that takes each minor version of SPIR-V.
_VULKAN_FOR_SPIRV = {4: 2, 5: 2, 6: 3}
_NO_RANGE = "{0, 0, 0}"
_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char class
    compl concept const constexpr continue decltype default delete do double else enum errno
    explicit export extern false float for friend goto if inline int linux long mutable namespace
    new noexcept not not_eq nullptr operator or or_eq private protected public register requires
    restrict return short signed sizeof static struct switch template this throw true try typedef
    typeid typename typeof union unix unsigned using virtual void volatile while xor xor_eq"""


def _source(name: str, prefix: str) -> str:
    text = (RUNTIME / "c" / name).read_text("utf-8")
    text = re.sub(r"^#(pragma once|include .*)\n+", "", text, flags=re.MULTILINE)
    text = re.sub(r"\btilesweep_", f"{prefix}_", text)
    return re.sub(r"\bTILESWEEP_", f"{prefix.upper()}_", text).strip()


def _string(text: str) -> str:
    escaped = re.sub(rb"[^\w =/.,\[\]-]", lambda found: b"\\%03o" % found[0][0], text.encode())
    return f'"{escaped.decode()}"'


def _braces(*items: object) -> str:
    return f"{{{', '.join(str(i).lower() if isinstance(i, bool) else str(i) for i in items)}}}"


def _identifiers(names: Iterable[str], *reserved: str) -> dict[str, str]:
    """What each of a struct's members is called in C and C++."""
    taken, found = {*_KEYWORDS.split(), *reserved}, {}
    for name in names:
        member = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
        while member in taken:
            member += "_"
        taken.add(member)
        found[name] = member
    return found


def _members(library: Library) -> list[tuple[str, str]]:
    """Each buffer's name in C, and its role."""
    roles = {buffer["name"]: buffer["role"] for buffer in library.buffers}
    members = _identifiers(roles, _SCRATCH)
    return [*((members[name], role) for name, role in roles.items()), (_SCRATCH, "")]


def _vulkan_minor(entry: Entry) -> int:
    versions = (module["spirv"][1] >> 8 & 0xFF for module in entry["plan"]["modules"])
    return max((_VULKAN_FOR_SPIRV.get(version, 1) for version in versions), default=1)


def _features(entry: Entry) -> list[str]:
    """Those of runtime/c/api.h that it cannot do without."""
    own = [name for name in sorted(needs.features(entry)) if not name.startswith("subgroup_")]
    # SPIR-V 1.6 gives a workgroup's size by LocalSizeId.
    return own + ["maintenance4"] * (_vulkan_minor(entry) >= 3)


class _Layout:
    """Where a variant's buffers lie: the caller's by themselves, and the rest in one scratch."""

    def __init__(self, declared: list[dict[str, Any]]) -> None:
        callers = [buffer for buffer in declared if buffer["role"] in ("input", "output")]
        self.roles = {buffer["name"]: buffer["role"] for buffer in declared}
        self.places = {buffer["name"]: (index, 0) for index, buffer in enumerate(callers)}
        end = 0
        for buffer in declared:
            if buffer["name"] not in self.places:
                start = end + -end % LARGEST_ALIGNMENT
                self.places[buffer["name"]] = (len(callers), start)
                end = start + buffer["bytes"]
        self.sizes = [*(buffer["bytes"] for buffer in callers), end]

    def range(self, buffer: str, offset: int, size: int, **_: object) -> str:
        index, start = self.places[buffer]
        return _braces(index, start + offset, size)


class _Data:
    """Constant arrays of runtime/c/bundle.h's types. Equal arrays are written once."""

    def __init__(self, library: Library) -> None:
        self.prefix = library.name
        self.members = _members(library)
        self.arrays: dict[tuple[str, str], str] = {}

    def array(self, kind: str, items: Iterable[object]) -> str:
        """Its name. A `kind` that starts with an underscore is one of the runtime's."""
        texts = list(map(str, items))
        if not texts:
            return "NULL"
        if kind.startswith("_"):
            kind, lines = self.prefix + kind, [f"{text}," for text in texts]
        else:
            lines = textwrap.wrap(", ".join(texts), 96, break_long_words=False)
        body = "".join(f"    {line}\n" for line in lines)
        return self.arrays.setdefault((kind, body), f"{self.prefix}_data_{len(self.arrays)}")

    def counted(self, kind: str, items: Iterable[object]) -> str:
        listed = list(items)
        return f"{self.array(kind, listed)}, {len(listed)}"

    def text(self) -> str:
        return "\n".join(
            f"static const {kind} {name}[] = {{\n{body}}};"
            for (kind, body), name in self.arrays.items()
        )

    def dispatch(self, entry: Entry, step: Pass, layout: _Layout) -> str:
        bindings = [
            _braces(
                slot["group"],
                slot["binding"],
                f"VK_DESCRIPTOR_TYPE_{slot['type'].upper()}_BUFFER",
                layout.range(**slot),
            )
            for slot in step["bind"]
        ]
        uniforms = {layout.roles[s["buffer"]] for s in step["bind"] if s["type"] == "uniform"}
        spirv = entry["plan"]["modules"][step["module"]]["spirv"]
        dispatch = _braces(
            _braces(self.counted("uint32_t", map(hex, spirv))),
            _string(step["entry"]),
            _braces(*step["workgroup"]),
            needs.subgroup(entry, step),
            self.counted("_binding", bindings),
            _braces(self.counted("uint32_t", step.get("push", ()))),
            _braces(*step.get("groups", (0, 0, 0))),
            layout.range(**step["indirect"]) if "indirect" in step else _NO_RANGE,
            bool(uniforms & {"scratch", "output"}),
        )
        return self.array("_dispatch", [dispatch])

    def step(self, entry: Entry, step: Pass, layout: _Layout) -> str:
        ends = step.get("copy") or {"to": step.get("fill")}
        ranges = (layout.range(**ends[e]) if ends.get(e) else _NO_RANGE for e in ("from", "to"))
        dispatch = self.dispatch(entry, step, layout) if "module" in step else "NULL"
        return _braces(_string(step["name"]), dispatch, *ranges, step.get("value", 0))

    def variant(self, entry: Entry) -> str:
        bundle = entry["plan"]
        layout = _Layout(bundle["buffers"])
        limits = [
            _braces(_string(name), f"offsetof(VkPhysicalDeviceLimits, {name})", need)
            for name, (need, least) in needs.limits(entry, False).items()
            if need > least
        ]
        constants = [
            _braces(
                layout.range(buffer["name"], 0, buffer["bytes"]),
                self.array("uint32_t", buffer["words"]),
            )
            for buffer in bundle["buffers"]
            if buffer.get("words")
        ]
        declared = [
            _braces(_string(member), size, role == "input")
            for (member, role), size in zip(self.members, layout.sizes, strict=True)
        ]
        operations = [
            f"VK_SUBGROUP_FEATURE_{name.removeprefix('subgroup_').upper()}_BIT"
            for name in sorted(needs.features(entry))
            if name.startswith("subgroup_")
        ]
        return _braces(
            _string(entry["config"]),
            *capacity(entry),
            not entry["dynamic"],
            _braces(*(fixed_dims(entry) or (0, 0))),
            f"VK_MAKE_API_VERSION(0, 1, {_vulkan_minor(entry)}, 0)",
            " | ".join(f"{self.prefix}_{name}".upper() for name in _features(entry)) or 0,
            " | ".join(operations) or 0,
            self.counted("_limit", limits),
            self.counted("_declared", declared),
            self.counted("_constant", constants),
            self.counted("_pass", [self.step(entry, step, layout) for step in bundle["passes"]]),
        )


def files_of(library: Library) -> dict[str, bytes]:
    name, data = library.name, _Data(library)
    variants = data.array("_variant", [data.variant(entry) for entry in library.variants])
    features = ["size_control"] * any(map(needs.subgroups, library.variants))
    features += sorted({feature for entry in library.variants for feature in _features(entry)})
    sources = [*_SOURCES, *["block.h"] * bool(library.fields)]
    header = render(
        "header.h.jinja",
        library,
        api=_source("api.h", name).partition("\n")[2],
        runtime="\n\n".join(_source(source, name) for source in sources),
        members=_members(library),
        in_c=_identifiers(field.name for field in library.fields),
        features=[f"{name}_{feature}".upper() for feature in features],
        data=data.text(),
        variants=variants,
        variant_count=len(library.variants),
    )
    return {f"{name}.h": header}
