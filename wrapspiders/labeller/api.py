"""What the browser may ask of a session."""

from collections.abc import Callable, Mapping
from pathlib import Path as File
from typing import Any, TypeVar, cast, get_args

from wrappers.errors import OpenFormatError, WrapperError
from wrappers.pages import Page, without_credentials
from wrapspiders.labeller.cells import Path
from wrapspiders.labeller.labels import FieldPath
from wrapspiders.labeller.session import Session, WouldLose
from wrapspiders.labeller.sheet import AlreadyLabelled, Answer, Sheet
from wrapspiders.labeller.state import describe
from wrapspiders.safety.sites import is_web_url

T = TypeVar("T")

_EDITS = {"remove": Sheet.remove, "end": Sheet.end, "confirm": Sheet.confirm, "forget": Sheet.forget}


class Arguments:
    def __init__(self, body: object) -> None:
        self._body: Mapping[str, object] = body if isinstance(body, dict) else {}

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        value = self._body.get(name, default)
        if not isinstance(value, kind):
            raise WrapperError(f"The request needs {name}, of type {kind.__name__}.")
        return value

    def names(self, name: str) -> FieldPath:
        return tuple(str(part).strip() for part in self.get(name, list))

    def path(self) -> Path:
        return tuple(self.get("path", list))


class Api:
    def __init__(
        self, session: Session, fetch: Callable[[str], Page], crawl_command: Callable[[File, str], str]
    ) -> None:
        self.session, self._fetch, self._crawl_command = session, fetch, crawl_command

    def call(self, action: str, body: object) -> dict[str, Any]:
        """Every reply holds the state, beside an error or a question if there is one."""
        arguments, names = Arguments(body), list(self.session.pages)
        number = arguments.get("page", int, 0)
        page = names[number if 0 <= number < len(names) else 0]
        reply: dict[str, Any] = {}
        try:
            if action == "open":
                page = self._open(arguments.get("url", str).strip())
            elif action == "save":
                reply = self._save(replace=arguments.get("replace", bool, False))
            elif action != "state":
                self._change(action, page, arguments)
        except AlreadyLabelled as label:
            reply = {"taken": str(label)}
        except WouldLose as loss:
            reply = {"loss": str(loss)}
        except OpenFormatError as question:
            choices = {kind: str(value) for kind, value in question.choices.items()}
            reply = {"open": question.text, "choices": choices}
        except WrapperError as error:
            reply = {"error": without_credentials(str(error))}
        except OSError as error:
            reply = {"error": f"Cannot write {error.filename or 'the files'}: {error.strerror}."}
        return reply | {"state": describe(self.session, page)}

    def _change(self, action: str, page: str, given: Arguments) -> None:
        session, is_sure = self.session, given.get("isSure", bool, False)
        if action in ("correct", "renew", *_EDITS) and given.get("revision", int) != session.revision:
            raise WrapperError("The records have changed meanwhile. Please look again.")
        match action:
            case "pick":
                answer = given.get("answer", str, "")
                if answer not in get_args(Answer):
                    raise WrapperError(f"There is no answer {answer!r}.")
                value, at, several = (
                    given.get("value", str),
                    given.get("at", int),
                    given.get("several", bool, False),
                )
                session.pick(page, given.names("field"), value, at, cast(Answer, answer), several)
            case "correct":
                value, at = given.get("value", str), given.get("at", int, -1)
                path, near = given.path(), at if at >= 0 else None
                session.edit(page, path, lambda sheet: sheet.correct(path, value, near))
            case _ if action in _EDITS:
                session.edit(page, given.path(), lambda sheet: _EDITS[action](sheet, given.path()))
            case "renew":
                session.edit(page, (), Sheet.renew)
            case "keep":
                session.keep(list(given.names("names")))
            case "rename":
                session.rename(given.names("field"), given.get("name", str).strip())
            case "drop":
                session.drop(given.names("field"))
            case "several":
                session.set_several(given.names("field"), given.get("several", bool), is_sure)
            case "type":
                session.set_type(given.names("field"), given.get("type", str))
            case "list":
                session.set_list(given.get("isList", bool), is_sure)
            case "undo":
                session.undo()
            case "redo":
                session.redo()
            case _:
                raise WrapperError(f"There is no action {action!r}.")

    def _open(self, url: str) -> str:
        if not is_web_url(url):
            raise WrapperError("Give an address that starts with http:// or https://.")
        name = without_credentials(url)
        if name not in self.session.pages:
            self.session.open(name, self._fetch(url))
        return name

    def _save(self, *, replace: bool) -> dict[str, Any]:
        session, files = self.session, self.session.files
        if not replace and any([warnings := session.warnings(), existing := files.in_the_way()]):
            return {"existing": list(map(str, existing)), "warnings": warnings}
        session.save()
        command = self._crawl_command(files.wrapper, next(iter(session.work.labels or session.pages)))
        return {"saved": {"wrapper": str(files.wrapper), "examples": str(files.examples), "command": command}}
