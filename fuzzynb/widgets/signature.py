"""An explorer's signature, for help and completion, with its `**settings` spelled out."""

from collections.abc import Iterable
from inspect import Parameter, Signature, signature

from fuzzynb.widgets.settings import Setting


def build_signature(constructors: list[type], settings: Iterable[Setting]) -> Signature:
    """Combine the first class's positional parameters, the settings and all keyword parameters."""
    declared = [list(signature(cls.__init__).parameters.values())[1:] for cls in constructors]  # type: ignore[misc]
    positional = [each for each in declared[0] if each.kind < Parameter.VAR_POSITIONAL]
    keywords = [each for own in declared for each in own if each.kind == Parameter.KEYWORD_ONLY]
    named_settings = [
        Parameter(setting.name, Parameter.KEYWORD_ONLY, default=setting.default)
        for setting in settings
    ]
    parameters = {each.name: each for each in [*positional, *named_settings, *keywords]}
    if positional and positional[0].name != "X":  # an estimator before X replaces `model`
        parameters.pop("model", None)
    return Signature([each.replace(annotation=each.empty) for each in parameters.values()])
