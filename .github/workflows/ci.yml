name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    # Root in a container, so that the scripts install system packages without asking.
    container:
      image: node:20-bookworm
      # Privileged, because `npm run test:systems` mounts /proc in a Debian 13 root.
      options: --init --shm-size=2g --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # `npm run test:drivers` takes PoCL 7 and Intel's runtime from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
