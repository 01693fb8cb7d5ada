"""The buffers and textures that a harness makes, and what they hold afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from worker.drivers.c_types import c_name
from worker.engine import POISON, Buffer, Contents
from worker.model.errors import ExerciseError
from worker.model.raw_findings import RawFinding
from worker.model.source import Location
from worker.model.textures import AddressMode, Format, Geometry, Layout, Sampling, Texture
from worker.model.value import Value


@dataclass(frozen=True)
class Fetched:
    name: str
    values: NDArray[Any]
    written: NDArray[np.bool_]
    is_guess: bool = False
    """`written` says only that an element differs from the poison, which a right value might equal."""
    location: Location | None = None
    """Of a store to it."""
    defined: NDArray[np.bool_] | None = None
    """Which elements hold no garbage, where the engine knows of any that do."""
    garbage: tuple[RawFinding, ...] = ()
    members: tuple["Fetched", ...] = ()
    """Of a buffer of structs, in the order of `members_of`."""


@dataclass(frozen=True, eq=False)
class HarnessBuffer:
    buffer: Buffer
    address: int
    initial: NDArray[Any]
    data: bytes | None
    """The bytes behind `initial`, unless it starts unwritten."""
    is_on_host: bool = False

    @property
    def starts_unwritten(self) -> bool:
        return self.data is None

    def decode(self, contents: Contents) -> Fetched:
        like = self.initial
        if like.dtype.names:
            return self._decode_structs(contents)
        if contents.written is not None:
            written = _in_every_byte(contents.written, True, like)
        elif self.starts_unwritten:
            written = np.frombuffer(contents.data, f"u{like.itemsize}") != int.from_bytes([POISON] * like.itemsize)
        else:
            written = np.ones(like.size, np.bool_)
        known = contents.known if contents.garbage else None
        return Fetched(
            self.buffer.name,
            np.frombuffer(contents.data, like.dtype).reshape(like.shape),
            written.reshape(like.shape),
            is_guess=contents.written is None,
            location=contents.location,
            defined=None if known is None else _in_every_byte(known, 0xFF, like),
            garbage=contents.garbage,
        )

    def _decode_structs(self, contents: Contents) -> Fetched:
        """Member by member, since the padding between them may hold anything."""
        like, members = self.initial, []
        for path, offset, initial in members_of(like):
            part = slice(offset, offset + initial.nbytes // max(like.size, 1))
            data, written, known = (
                None if each is None else np.reshape(each, (like.size, like.itemsize))[:, part].ravel()
                for each in (np.frombuffer(contents.data, np.uint8), contents.written, contents.known)
            )
            named = self.buffer.model_copy(update={"name": self.buffer.name + path})
            sliced = replace(contents, data=np.asarray(data).tobytes(), written=written, known=known)
            members.append(replace(self, buffer=named, initial=initial).decode(sliced))

        def in_all(masks: list[NDArray[np.bool_]]) -> NDArray[np.bool_]:
            return np.asarray(np.all([each.all(axis=tuple(range(like.ndim, each.ndim))) for each in masks], axis=0))

        written = in_all([each.written for each in members])
        masks = [each.defined | ~each.written for each in members if each.defined is not None]
        defined = in_all(masks) if masks else None
        garbage = () if defined is not None and defined.all() else contents.garbage
        values = np.frombuffer(contents.data, like.dtype).reshape(like.shape)
        return Fetched(self.buffer.name, values, written, defined=defined, garbage=garbage, members=tuple(members))


def members_of(values: NDArray[Any], path: str = "", offset: int = 0) -> Iterator[tuple[str, int, NDArray[Any]]]:
    """The path, offset and values of each member of an array of structs. Any other array is its own only member."""
    if not values.dtype.names:
        yield path, offset, values
    for name, (dtype, start, *_) in (values.dtype.fields or {}).items():
        if dtype.shape and dtype.base.names:
            raise ExerciseError("a buffer's structs cannot hold an array of structs")
        yield from members_of(values[name], f"{path}.{name}", offset + start)


def _in_every_byte(per_byte: NDArray[Any], value: int, like: NDArray[Any]) -> NDArray[np.bool_]:
    """For each element. Comparing its bytes as one word is many times quicker than reducing an axis."""
    if per_byte.size and per_byte.strides == (0,):
        return np.full(like.shape, per_byte[0] == value)
    words = np.ascontiguousarray(per_byte).view(f"u{like.itemsize}")
    return np.asarray(words == int.from_bytes([value] * like.itemsize)).reshape(like.shape)


class HarnessTexture(Value):
    element: Literal["float", "int", "unsigned int"]
    shape: tuple[int] | tuple[int, int]
    """With one extent it lies in linear memory, and with two in a CUDA array."""
    normalised: bool
    address: AddressMode
    filter: Literal["point", "linear"]

    def over(self, name: str, address: int) -> Texture:
        texel = Format(
            kind="float" if self.element == "float" else "signed" if self.element == "int" else "unsigned", bits=32
        )
        geometry, rows = (Geometry.PLANE, self.shape[0]) if len(self.shape) == 2 else (Geometry.LINEAR, 1)
        layout = Layout(address=address, format=texel, geometry=geometry, extent=(self.shape[-1], rows, 1))
        modes = self.address, self.address, self.address
        sampling = Sampling(address=modes, is_filtered=self.filter == "linear", is_normalised=self.normalised)
        return Texture(name=name, layout=layout, sampling=sampling)


def texture_of(values: NDArray[Any], **sampling: Any) -> HarnessTexture:
    try:
        texture = HarnessTexture.model_validate({"element": c_name(values.dtype), "shape": values.shape} | sampling)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ExerciseError(f"texture(): {problem['loc'][0]}: {problem['msg']}") from None
    if values.ndim == 1 and (texture.normalised, texture.address, texture.filter) != (False, "clamp", "point"):
        raise ExerciseError("texture(): linear memory has no normalised coordinates, addressing or filtering")
    if texture.address in ("wrap", "mirror") and not texture.normalised:
        raise ExerciseError(f"texture(): CUDA can {texture.address} only normalised coordinates")
    if texture.filter == "linear" and texture.element != "float":
        raise ExerciseError("texture(): CUDA can filter only floats")
    return texture
