FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts/finish-build.mjs scripts/finish-build.mjs
COPY protos protos
COPY src src
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
WORKDIR /app
COPY LICENSE ./
COPY schemas schemas
COPY --from=build /src/package.json ./
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/protos protos
COPY --from=build /src/dist dist
RUN mkdir bin && ln -s ../dist/cli/main.js bin/bulkhead
ENV PATH=/app/bin:$PATH
# Of the container's memory limit. The rest is for buffers, which hold the encoded resources.
ENV NODE_OPTIONS=--max-old-space-size-percentage=70
# Nothing is written outside mounted volumes, so the root filesystem can be read-only.
USER 65532:65532
ENTRYPOINT ["bulkhead"]
CMD ["serve", "--incluster", "--certgen"]
