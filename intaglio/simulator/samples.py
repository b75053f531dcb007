"""Draws the samples that ship for `intaglio demo`."""

from intaglio.samples import FOLDER
from intaglio.simulator.datasets import write_filmed, write_photo, write_specimen
from intaglio.simulator.designs import Design, Holder

PASSPORT, CARD = Design(2), Design(3)


def main() -> None:
    write_specimen(FOLDER / "specimens", PASSPORT, genuine_clip=True)
    write_specimen(FOLDER / "specimens", CARD, genuine_clip=False)
    write_filmed(FOLDER / "genuine.mp4", PASSPORT, Holder.from_seed(2), "genuine", [1])
    write_filmed(FOLDER / "hologram_none.mp4", PASSPORT, Holder.from_seed(3), "hologram_none", [1])
    write_photo(FOLDER / "print_gray.jpg", PASSPORT, Holder.from_seed(4), "print_gray", [2])
    write_photo(FOLDER / "screen.jpg", CARD, Holder.from_seed(5), "screen", [5])
    write_photo(FOLDER / "genuine.jpg", CARD, Holder.from_seed(6), "genuine", [13])


if __name__ == "__main__":
    main()
