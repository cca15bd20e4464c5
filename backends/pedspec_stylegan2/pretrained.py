"""Networks from timm, whose weights are downloaded from Hugging Face once."""

from typing import Any

from pedspec.backend.extras import install_hint
from pedspec.errors import PedspecError


def pretrained(model: str, weights: str, purpose: str, **options: Any) -> Any:
    """`weights` and `purpose` are for the messages."""
    try:
        import timm
    except ImportError as error:
        raise PedspecError(f"timm is needed for {purpose}. {install_hint('faces', ['timm'])}") from error
    try:
        return timm.create_model(model, pretrained=True, **options).eval()
    except (OSError, RuntimeError) as error:
        raise PedspecError(f"cannot fetch {weights} from Hugging Face for {purpose}: {error}") from error
