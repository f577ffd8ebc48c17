"""wb's own NamedTuple does what the standard one does."""

import copy
import pickle
import typing

import pytest

from workbench.base import tuples


class Ours(tuples.NamedTuple):
    """A point."""

    x: int
    count: int
    label: str = ""
    tags: tuple[str, ...] = ()

    @property
    def double(self):
        return 2 * self.x


class Standard(typing.NamedTuple):
    """A point."""

    x: int
    count: int
    label: str = ""
    tags: tuple[str, ...] = ()

    @property
    def double(self):
        return 2 * self.x


def outcome(expression, kind):
    try:
        return repr(eval(expression, {"P": kind, "pickle": pickle, "copy": copy})).replace(kind.__name__, "P")
    except (TypeError, ValueError, AttributeError) as error:
        return "refused" if isinstance(error, TypeError | ValueError) else "no such attribute"


@pytest.mark.parametrize(
    "expression",
    """P(1,2) P(1,2,'a',()) P(1,count=2,tags=(3,)) P(count=2,x=1) P(1) P() P(1,2,3,4,5) P(1,2,x=3) P(1,2,z=3)
    P(1,label='a') P(1,2,3,4,tags=5) P(1,2).count P(1,2).double P(1,2)._replace(label='b') P(1,2)._replace(z=1)
    P._make([1,2,3,4]) P._make([1,2]) P(1,2)._asdict() P._fields P._field_defaults P.__doc__ P.__match_args__
    P.__annotations__ P(1,2)==(1,2,'',()) hash(P(1,2)) pickle.loads(pickle.dumps(P(1,2))) copy.deepcopy(P(1,2))
    setattr(P(1,2),'x',3) setattr(P(1,2),'z',3)""".split(),
)
def test_it_behaves_as_the_standard_one(expression):
    assert outcome(expression, Ours) == outcome(expression, Standard)
