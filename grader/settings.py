"""What the course's processes read from their environment."""

from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, field_validator

from worker.settings import WorkerSettings


class CourseSettings(WorkerSettings):
    home: Path = Field(default_factory=lambda: user_data_path("warpgrade"))
    database_url: str | None = None
    require_gpu: bool = False
    public_url: str | None = None

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("public_url")
    @classmethod
    def _is_an_origin(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.query:
            raise ValueError("write it as https://HOST or https://HOST:PORT, with no path")
        return f"{parts.scheme}://{parts.netloc}"
