"""The Celery app. Its messages are only prompts: a lost or repeated one does no harm."""

from celery import Celery

from arena.store import keys

PLAY = "arena.play_match"
TRIAL = "arena.try_upload"
PLAIN_QUEUE = "matches"
SANDBOX_QUEUE = "sandbox"


def celery_app(redis_url: str) -> Celery:
    broker = redis_url.replace("unix://", "redis+socket://", 1)
    app = Celery("arena", broker=broker, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        # Together these keep a busy worker from holding prompts that another could act on.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,  # as when Redis is read-only for a while
        broker_transport_options={
            "global_keyprefix": keys.BROKER,
            # An acknowledgement that Redis refused would cost the worker that slot for good.
            "ack_emulation": False,
            "max_retries": 0,  # the scheduler's next turn tries again
            "socket_timeout": 15,
        },
    )
    return app
