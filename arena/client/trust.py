"""From an address, which may hold a certificate's fingerprint, to a way to connect."""

import socket
import ssl
from hashlib import sha256

from arena.address import PUBLIC_TRUST, Address
from arena.endpoint import Endpoint
from arena.errors import ArenaError, Unavailable


def endpoint_of(address: Address) -> Endpoint:
    if address.trust in ("", PUBLIC_TRUST):
        return Endpoint(address.target, tls=bool(address.trust))
    certificate = _shown_certificate(address)
    if sha256(certificate).hexdigest() != address.trust:
        raise ArenaError(
            f"The certificate at {address.target} is not the one in your invite, so this may not "
            "be your arena. Ask the organiser whether the certificate has changed."
        )
    pem = ssl.DER_cert_to_PEM_cert(certificate)
    return Endpoint(address.target, tls=True, certificate=pem, server_name=name_in(pem))


def name_in(pem: str) -> str:
    """A pinned certificate is good at any address, so we expect whatever name it carries."""
    from cryptography import x509  # noqa: PLC0415 (it takes 30 ms, and only TLS needs it)

    certificate = x509.load_pem_x509_certificate(pem.encode())
    for extension in certificate.extensions:
        if isinstance(extension.value, x509.SubjectAlternativeName):
            return next((str(name.value) for name in extension.value), "").replace("*", "any")
    names = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return str(names[0].value) if names else ""


def _shown_certificate(address: Address) -> bytes:
    # Nothing is sent on this connection: the certificate is only fetched, to be compared.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["h2"])
    host = address.host.strip("[]")
    try:
        with (
            socket.create_connection((host, address.port), timeout=10) as plain,
            context.wrap_socket(plain, server_hostname=host) as secure,
        ):
            return secure.getpeercert(binary_form=True) or b""
    except ssl.SSLError:
        raise Unavailable(
            f"The arena at {address.target} does not speak TLS, although your invite says that it "
            "does. Check the port, or ask the organiser for a new invite."
        ) from None
    except UnicodeError:  # how Python refuses two dots in a row, or a very long part between dots
        raise ArenaError(f"{address.host[:80]} is not a host's name. Check its spelling.") from None
    except OSError as error:
        why = error.strerror or "no answer"
        raise Unavailable(
            f"Cannot reach an arena at {address.target} ({why}). Check your network, and that the "
            "arena is running."
        ) from None
