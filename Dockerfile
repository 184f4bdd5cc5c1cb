# An exact version, because Node 24.17 to 24.19 refuse the certificate of a server that has an IPv6 address.
FROM docker.io/library/node:24.24.0-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY LICENSE tsconfig.json ./
COPY scripts/finish-build.mjs scripts/assemble-image.mjs scripts/
COPY protos protos
COPY schemas schemas
COPY src src
RUN npm run build
RUN node scripts/assemble-image.mjs image

# Only Node, its libraries and Bulkhead: no shell and no package manager.
FROM scratch
COPY --from=build /src/image /
WORKDIR /app
ENV PATH=/app/bin
# Of the container's memory limit. The rest is for buffers, which hold the encoded resources.
ENV NODE_OPTIONS=--max-old-space-size-percentage=70
# Nothing is written outside mounted volumes, so the root filesystem can be read-only, and any other user will do.
USER 65532:65532
ENTRYPOINT ["bulkhead"]
CMD ["serve", "--incluster", "--certgen"]
