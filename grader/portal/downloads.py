"""Several files as one download."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Response, send_file


def zip_download(folder: str, files: Mapping[str, bytes]) -> Response:
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(f"{folder}/{name}", data)
    packed.seek(0)
    return send_file(packed, "application/zip", as_attachment=True, download_name=f"{folder}.zip")
