"""Teaches gdb Ascend C's types. It is installed beside libascsim.so, so gdb loads it with that library."""

import re
import struct
from collections.abc import Iterator

import gdb
import gdb.xmethod

TENSOR = re.compile(r"AscendC::(Local|Global)Tensor<.*>$")
QUEUE = re.compile(r"AscendC::TQue(Bind)?<")
SHORT_FLOAT = re.compile(r"ascsim::Float16<ascsim::(Binary16|Brain16)>$|__bf16$")
NO_END = 2**64 - 1


def name_of(kind: gdb.Type) -> str:
    plain = kind.strip_typedefs().unqualified()
    return plain.tag or plain.name or ""


class Tensor:
    def __init__(self, value: gdb.Value) -> None:
        self.element = value.type.strip_typedefs().template_argument(0)
        self.count: int | None
        if name_of(value.type).startswith("AscendC::Local"):
            at = value["at_"]
            self.address, self.count = int(at["ptr"]), int(at["room"]) // self.element.sizeof
            self.place = f"in {str(at['space']).rpartition(':')[2].upper()} at byte {self.address % 2**32}"
        else:
            self.address, end = int(value["at_"]), int(value["end_"])
            self.count = None if end == NO_END else max(end - self.address, 0) // self.element.sizeof
            self.place = f"in GM at {self.address:#x}"

    def at(self, index: int) -> gdb.Value:
        return gdb.Value(self.address + index * self.element.sizeof).cast(self.element.pointer()).dereference()

    def to_string(self) -> str:
        if self.address == 0:
            return "a tensor with no memory"
        return f"a tensor {self.place}, of {'unstated length' if self.count is None else f'{self.count} elements'}"

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        return ((f"[{index}]", self.at(index)) for index in range(self.count or 0) if self.address)

    def display_hint(self) -> str:
        return "array"


class Queue:
    def __init__(self, value: gdb.Value) -> None:
        self.address = int(value["queue_"])

    def to_string(self) -> str:
        if self.address == 0:
            return "a queue that InitBuffer has not seen"
        function = "'ascsim::isa::queued_count(ascsim::isa::Queue const*)'"
        return f"a queue that holds {gdb.parse_and_eval(f'((unsigned (*)(long)) {function})({self.address})')}"


class ShortFloat:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        value = self.value
        if value.type.strip_typedefs().code != gdb.TYPE_CODE_STRUCT:
            bits = int(value.address.cast(gdb.lookup_type("unsigned short").pointer()).dereference())
        else:
            bits = int(value["bits"])
        if "Binary16" in name_of(value.type):
            return f"{struct.unpack('e', struct.pack('H', bits))[0]:.5g}"
        return f"{struct.unpack('f', struct.pack('I', bits << 16))[0]:.4g}"


def printer_of(value: gdb.Value) -> Tensor | Queue | ShortFloat | None:
    for pattern, printer in ((TENSOR, Tensor), (QUEUE, Queue), (SHORT_FLOAT, ShortFloat)):
        if pattern.match(name_of(value.type)) and (printer is not ShortFloat or value.address is not None):
            return printer(value)
    return None


class GetValue(gdb.xmethod.XMethodWorker):
    """The real one has a default argument, which gdb cannot pass, and would count as an access of the kernel's."""

    def get_arg_types(self) -> gdb.Type:
        return gdb.lookup_type("long")

    def __call__(self, tensor: gdb.Value, index: gdb.Value) -> gdb.Value:
        return Tensor(tensor.dereference()).at(int(index))


class Methods(gdb.xmethod.XMethodMatcher):
    def match(self, kind: gdb.Type, method: str) -> GetValue | None:
        return GetValue() if method == "GetValue" and TENSOR.match(name_of(kind)) else None


gdb.pretty_printers.append(printer_of)
gdb.xmethod.register_xmethod_matcher(None, Methods("ascsim"), replace=True)
gdb.execute("skip -rfunction ^(_ZNK?[0-9]+)?(AscendC|ascsim)", to_string=True)
