# Any image of Debian 12 will do as the base. Its Python is 3.11, which the pins are made for.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*
# Numba's compiled kernels load only for the CPU name they were built for. "generic" fits every
# host, so a container starts without compiling, wherever the image was built.
ENV NUMBA_CPU_NAME=generic \
    PATH=/opt/tamiz/bin:/usr/sbin:/usr/bin


FROM base AS dependencies
RUN apt-get update \
    && apt-get install --yes --no-install-recommends binutils ca-certificates python3-venv
ENV PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY deploy/image/*.txt ./
# The build tools get a folder of their own, so that they stay out of the final image. Tests,
# sources and symbols are about a fifth of the packages' size. The libraries that wheels carry in
# *.libs were patched after linking, and strip can break them.
RUN python3 -m venv /opt/tamiz \
    && pip install --no-deps --no-compile --requirement requirements.txt \
    && pip install --no-deps --target /opt/build --requirement build-requirements.txt \
    && find /opt/tamiz -type d -name tests -prune -exec rm -r {} + \
    && find /opt/tamiz -type f -regextype egrep -regex '.*\.(a|pxd|pyx|tp)' -delete \
    && find /opt/tamiz -name '*.so' -not -path '*.libs/*' -exec strip --strip-unneeded {} +


FROM dependencies AS build
COPY . .
# Without isolation the kernels are compiled by the very Numba that will load them. A read-only
# container can't keep bytecode, so it is written here, for the packages that serving imports.
RUN PYTHONPATH=/opt/build pip install --no-deps --no-build-isolation . \
    && pip check \
    && pip uninstall --yes pip setuptools \
    && python -m compileall -q -x '/(scipy|sklearn)/' /opt/tamiz/lib


FROM base
LABEL org.opencontainers.image.title="Tamiz" \
      org.opencontainers.image.description="Scores tweets for aggression and profiles their authors."
# The working folder is the user's, so that a new volume mounted there is writable.
RUN install --directory --owner 10001 --group 10001 /data
COPY --from=build /opt/tamiz /opt/tamiz
# Beyond loopback the service refuses to start without TAMIZ_API_KEYS or --allow-anonymous.
ENV TAMIZ_HOST=0.0.0.0 \
    TAMIZ_PORT=8080
WORKDIR /data
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
# The service needs this to start, and file jobs to sort. A volume is writable under --read-only.
VOLUME /tmp
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['TAMIZ_PORT'])); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tamiz"]
CMD ["serve"]
