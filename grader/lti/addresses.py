"""The addresses that an LMS is given for Warpgrade."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToolAddresses:
    portal: str

    @property
    def login(self) -> str:
        return f"{self.portal}/lti/login"

    @property
    def launch(self) -> str:
        return f"{self.portal}/lti/launch"

    @property
    def jwks(self) -> str:
        return f"{self.portal}/lti/jwks"

    def registration(self, invitation: str) -> str:
        return f"{self.portal}/lti/register?invitation={invitation}"

    @property
    def labelled(self) -> dict[str, str]:
        return {"Login": self.login, "Launch, redirect and Deep Linking": self.launch, "Public keys": self.jwks}
