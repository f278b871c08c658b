"""The stream of bits that `classify` reads."""

import numpy as np

LARGEST_FLOAT = 1e37  # so that the distance between two is a float32 too


class Bits:
    def __init__(self) -> None:
        self._pieces: list[str] = []

    def __len__(self) -> int:
        return sum(map(len, self._pieces))

    def whole(self, number: int, low: int) -> None:
        """In Rice's code: its high part in ones up to a zero, and then its `low` bits."""
        self._pieces.append("1" * (number >> low) + "0" + bin(1 << low | number & ((1 << low) - 1))[3:])

    def real(self, number: float) -> None:
        """A float32, without the zeros that end it."""
        bits, given = int(np.float32(np.clip(number, -LARGEST_FLOAT, LARGEST_FLOAT)).view(np.uint32)), 31
        while given and not bits & 1:
            bits, given = bits >> 1, given - 1
        self.whole(given, 2)
        self.whole(bits, given)

    def extend(self, other: "Bits") -> None:
        self._pieces += other._pieces

    def to_bytes(self) -> bytes:
        digits = np.frombuffer("".join(self._pieces).encode(), np.uint8) - ord("0")
        return np.packbits(digits, bitorder="little").tobytes()


def best_low(numbers: np.ndarray) -> tuple[int, int]:
    """The number of low bits with which Rice's code of these numbers is shortest, and its length."""
    middle = int(numbers.mean()).bit_length()
    lengths = {
        low: int((numbers >> low).sum()) + numbers.size * (low + 1) for low in range(max(middle - 2, 0), middle + 1)
    }
    return min(lengths.items(), key=lambda item: item[1])
