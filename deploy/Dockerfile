# One image for the hub and for its browsers. From the project's folder:
#   docker build -f deploy/Dockerfile -t wheelhouse:local .

# Debian 12 or later, with Node 24 and npm on its PATH.
ARG BASE=node:24-bookworm-slim
# The same, for the stages that run npm. A base with a filled npm cache builds offline.
ARG BUILD_BASE=${BASE}

FROM ${BASE} AS system
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      ca-certificates chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji openbox \
      tesseract-ocr tigervnc-standalone-server tini \
 && rm -rf /var/lib/apt/lists/*
# A new volume takes the owner and mode of the folder that it is mounted on. A browser may run as any user.
RUN (getent passwd 1000 || useradd --uid 1000 --user-group --home-dir /tmp wheelhouse) \
 && install -d -o 1000 -g 1000 -m 700 /data /run/wheelhouse \
 && install -d -m 777 /profile

FROM ${BUILD_BASE} AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund --omit=dev

FROM ${BUILD_BASE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig*.json ./
COPY scripts/build.js scripts/
COPY src src
RUN node scripts/build.js

FROM system
COPY --from=dependencies /app/node_modules /app/node_modules
RUN printf '#!/bin/sh\nexec node /app/bin/wheelhouse.js "$@"\n' >/usr/local/bin/wheelhouse \
 && chmod 755 /usr/local/bin/wheelhouse
# `container` tells `wheelhouse connect` that no client can see this image's paths.
ENV HOME=/tmp LANG=C.UTF-8 WHEELHOUSE_DATA_DIR=/data container=oci
COPY bin/wheelhouse.js /app/bin/
COPY package.json LICENSE NOTICE /app/
COPY deploy/seccomp.json /app/deploy/
COPY --from=build /app/dist /app/dist
USER 1000:1000
EXPOSE 8931
ENTRYPOINT ["tini", "--"]
CMD ["wheelhouse", "serve", "--host", "0.0.0.0"]
