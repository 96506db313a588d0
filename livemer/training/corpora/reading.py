"""Recognising each corpus, joining its labels to its audio, and counting each clip once."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from livemer.audio.file import AudioFile
from livemer.audio.tags import read_tags
from livemer.errors import LivemerError
from livemer.training.corpora.artists import artist_key, merge_spellings
from livemer.training.corpora.consistency import without_contradictions
from livemer.training.corpora.corpus import Clip, Corpus, Labels, Listing, clips_of
from livemer.training.corpora.identity import file_mark
from livemer.training.corpora.labels import join_labels, values_from_comparisons
from livemer.training.corpora.own import read_own
from livemer.training.corpora.published import READERS, Download


def read_corpora(paths: Iterable[str | Path]) -> list[Corpus]:
    """The corpus in each folder or table. Audio that comes again counts where it came first."""
    corpora: list[Corpus] = []
    for path in map(Path, paths):
        listing = read_listing(path)
        if any(corpus.name == listing.name for corpus in corpora):
            listing = replace(listing, name=f"{listing.name} ({len(corpora) + 1})")
        corpora.append(_with_audio(listing, path))
    return _counted_once(corpora)


def read_listing(path: Path) -> Listing:
    """The checked labels of a corpus, whether or not their audio is there."""
    listing = _recognised(path)
    labels, notes = without_contradictions(str(path), listing.labels)
    rated = {x.id for x in labels}
    ordered = values_from_comparisons(listing.comparisons)
    labels += [x for x in join_labels(ordered, {}, {}) if x.id not in rated]
    compared = {clip for pair in listing.comparisons for clip in (pair.a, pair.b)}
    if one_axis := compared - ordered.keys() - rated:
        notes.append(f"{len(one_axis)} were compared on only one of arousal and valence")
    notes = [*listing.notes, *notes]
    if not labels:
        cause = "; ".join(notes) or "its table has no rows"
        raise LivemerError(f"{path} has no clip with both arousal and valence: {cause}")
    return replace(listing, labels=labels, notes=tuple(notes))


def _recognised(path: Path) -> Listing:
    if not path.exists():
        raise LivemerError(f"{path}: no such folder or table")
    files = list(_files_below(path))
    download = Download(path, files)
    known = [names for names in READERS if download.files.keys() >= set(names)]
    if len(known) > 1:
        raise LivemerError(f"{path} holds {len(known)} corpora: name the folder of each")
    if not known:
        return read_own(path, files)
    return replace(READERS[known[0]](download), tables=tuple(download.opened))


def _files_below(path: Path) -> Iterator[Path]:
    entered = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        if (place := os.path.realpath(folder)) in entered:
            folders.clear()
            continue
        entered.add(place)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        # A spreadsheet that is open has a lock file, whose name starts with ~$.
        yield from (Path(folder, x) for x in sorted(names) if not x.startswith((".", "~$")))


def _with_audio(listing: Listing, path: Path) -> Corpus:
    clips = [_clip(listing, labels) for labels in listing.labels if labels.id in listing.audio]
    if not clips:
        raise LivemerError(
            f"{path} has labels for {len(listing.labels)} clips, but audio for none of them, such"
            f" as {listing.labels[0].id}: put the audio in the corpus's folder"
        )
    return Corpus(
        listing.name,
        tuple(clips),
        tuple(listing.comparisons),
        credit=listing.credit,
        labels_without_audio=len(listing.labels) - len(clips),
        audio_without_labels=len(listing.audio) - len(clips),
        notes=listing.notes,
        sources=(*listing.tables, *listing.audio.values()),
    )


def _clip(listing: Listing, labels: Labels) -> Clip:
    path = listing.audio[labels.id]
    mark, group = file_mark(path), artist_key(labels.group)
    marks = {mark, f"{listing.numbering}:{labels.id}"} if listing.numbering else {mark}
    if not group or not listing.numbering:
        tags, length = read_tags(path), _length(path)
        group = group or artist_key(tags["artist"].partition("; ")[0]) or artist_key(tags["album"])
        last = 0 if labels.times is None or listing.numbering else labels.times[-1]
        if length and last > 2 * length + 2:
            raise LivemerError(
                f"{path} lasts {length:.0f} s, but is rated at {last:g} s:"
                " give times in seconds, or head their column 'time (ms)'"
            )
    fields = vars(replace(labels, group=group or mark))
    return Clip(**fields, corpus=listing.name, path=path, fingerprint=frozenset(marks))


def _length(path: Path) -> float | None:
    try:
        with AudioFile(path) as audio:
            return audio.length
    except LivemerError:
        return None  # Extraction names the file, and goes on without it.


def _counted_once(corpora: list[Corpus]) -> list[Corpus]:
    first_with: dict[str, Clip] = {}
    kept: dict[Clip, Clip] = {}
    same_groups = []
    for clip in clips_of(corpora):
        first = next((first_with[x] for x in sorted(clip.fingerprint) if x in first_with), clip)
        first_with |= dict.fromkeys(clip.fingerprint, first)
        kept[first] = _completed(kept.get(first, first), clip)
        same_groups.append((first.group, clip.group))
    spelling = merge_spellings((clip.group for clip in clips_of(corpora)), same_groups)

    counted = []
    for corpus in corpora:
        clips = [replace(kept[x], group=spelling[x.group]) for x in corpus.clips if x in kept]
        # Per-song and timed ratings that came in separate corpora first meet here.
        clips, notes = without_contradictions(corpus.name, clips)
        duplicates = len(corpus.clips) - len(clips)
        counted.append(
            replace(
                corpus, clips=tuple(clips), duplicates=duplicates, notes=(*corpus.notes, *notes)
            )
        )
    return counted


def _completed(clip: Clip, copy: Clip) -> Clip:
    """`clip`, with the kinds of label that only its copy has."""
    kinds = ("song", "times", "ratings", "quadrant")
    missing = {kind: getattr(copy, kind) for kind in kinds if getattr(clip, kind) is None}
    marks, tested = clip.fingerprint | copy.fingerprint, clip.official_test or copy.official_test
    return replace(clip, **missing, fingerprint=marks, official_test=tested)
