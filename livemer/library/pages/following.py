"""A collection that keeps up with the scans that run while a page is open."""

from collections import deque

from livemer.library.index.collection import Collection
from livemer.library.index.database import data_version
from livemer.library.index.scores import Scores


class FollowedLibrary:
    def __init__(self, scores: Scores, model_id: int) -> None:
        self.scores, self.database = scores, scores.database
        self.version = data_version(self.database)
        self.collection = Collection(self.database, model_id, with_joins=True)

    def current(self) -> Collection:
        """Loaded again if another command has written since."""
        if self.version != (version := data_version(self.database)):
            scores, model_id = self.scores, self.collection.model_id
            deque(scores.score(scores.unscored()), maxlen=0)
            if model_id != scores.model_id:  # A scan may have renewed an earlier release's values.
                model_id = scores.fuller_earlier_model() or scores.model_id
            self.collection = Collection(self.database, model_id, with_joins=True)
            self.version = version
        return self.collection
