"""How long either end of a gRPC connection waits for a ping's answer before it gives up."""


def ping_timeouts(carries_files: bool) -> list[tuple[str, int]]:
    """Games need a dead peer noticed soon. But on a slow link, a ping queues behind a file."""
    milliseconds = 60_000 if carries_files else 6_000
    return [
        ("grpc.keepalive_timeout_ms", milliseconds),
        ("grpc.http2.ping_timeout_ms", milliseconds),  # the first alone does not shorten the wait
    ]
