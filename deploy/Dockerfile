# Every part of an arena. The build context is the top of the repository.
ARG BASE_IMAGE=python:3.12-slim
FROM ${BASE_IMAGE}

COPY . /source
# With wheels in deploy/wheels, the build needs no network. A checkout on Windows has CRLF.
RUN if [ -d /source/deploy/wheels ]; then \
        export PIP_NO_INDEX=1 PIP_FIND_LINKS=/source/deploy/wheels; \
    fi \
    && python -m venv --without-pip /opt/arena \
    && python -m pip --python /opt/arena/bin/python install --no-cache-dir \
        --constraint /source/constraints.txt /source \
    && tr -d '\r' < /source/deploy/entrypoint.sh > /usr/local/bin/arena \
    && chmod 755 /usr/local/bin/arena \
    && useradd --uid 10001 --user-group --home-dir /tmp arena \
    && install -d -o arena -g arena -m 700 /data \
    && install -d -o arena -g arena /secrets

USER arena
ENTRYPOINT ["arena"]
