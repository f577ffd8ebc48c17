"""`typing.NamedTuple` for the modules that hooks load, at a tenth of its cost to declare.

The standard one imports `typing`, checks each annotation and compiles a constructor for each class, and a hook
declares some forty. Type checkers see the standard one. These records behave as its do, but for `inspect.signature`.
"""

from operator import itemgetter

__all__ = ["NamedTuple"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple
else:

    class _NamedFields(tuple):
        __slots__ = ()

        def __new__(cls, /, *values, **named):
            if named or len(values) != len(cls._fields):
                rest = cls._fields[len(values) :]
                known = cls._field_defaults | named if named else cls._field_defaults
                values += tuple([known[field] for field in rest if field in known])
                if len(values) != len(cls._fields) or (named and named.keys() - rest):
                    raise TypeError(f"{cls.__name__} takes each of {', '.join(cls._fields)} once")
            return tuple.__new__(cls, values)

        @classmethod
        def _make(cls, values):
            record = tuple.__new__(cls, values)
            if len(record) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes {len(cls._fields)} values, not {len(record)}")
            return record

        def _replace(self, /, **changes):
            record = self._make(map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"{type(self).__name__} has no field {', '.join(changes)}")
            return record

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

    class _Declaration(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            # From Python 3.14 a class body has no `__annotations__`, so a class is asked for them.
            fields = tuple(body.get("__annotations__") or type(name, (), dict(body)).__annotations__)
            record = {
                "__slots__": (),
                "__match_args__": fields,
                "_fields": fields,
                "_field_defaults": {field: body[field] for field in fields if field in body},
            }
            getters = {field: property(itemgetter(position)) for position, field in enumerate(fields)}
            return type(name, (_NamedFields,), body | record | getters)

    class NamedTuple(metaclass=_Declaration):
        pass
