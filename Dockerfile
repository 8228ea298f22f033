FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/doorkeep && /opt/doorkeep/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
COPY --from=build /opt/doorkeep /opt/doorkeep
RUN useradd --uid 10001 --create-home doorkeep && install -d -o doorkeep -g doorkeep -m 700 /data
ENV PATH=/opt/doorkeep/bin:$PATH DATA_DIR=/data HOST=0.0.0.0 PORT=8080
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import os, urllib.request; urllib.request.urlopen(f'http://127.0.0.1:{os.environ[\"PORT\"]}/healthz', timeout=5)"]
ENTRYPOINT ["doorkeep"]
CMD ["serve"]
