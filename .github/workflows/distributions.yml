# SPDX-License-Identifier: GPL-2.0
#
# Link the module and build the packages for each distribution. Nothing is loaded.
name: Distributions

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 4 * * 1'

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.image }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { image: 'debian:12', headers: linux-headers-amd64 }
          - { image: 'debian:13', headers: linux-headers-amd64 }
          - { image: 'ubuntu:22.04', headers: linux-headers-generic linux-headers-generic-hwe-22.04 gcc-12 }
          - { image: 'ubuntu:24.04', headers: linux-headers-generic linux-headers-generic-hwe-24.04 }
          - { image: 'almalinux:8', headers: kernel-devel }
          - { image: 'almalinux:9', headers: kernel-devel }
          - { image: 'almalinux:10', headers: kernel-devel }
          - { image: 'rockylinux/rockylinux:9', headers: kernel-devel }
          # Leap has the kernels of SLES 15, whose own packages need a subscription.
          - { image: 'opensuse/leap:15.5', headers: kernel-default-devel }
          - { image: 'opensuse/leap:15.6', headers: kernel-default-devel }
    steps:
      - uses: actions/checkout@v4
      - name: Build
        env:
          IMAGE: ${{ matrix.image }}
          HEADERS: ${{ matrix.headers }}
        run: |
          read -ra headers <<<"$HEADERS"
          docker run --rm -v "$PWD:/source" "$IMAGE" /source/scripts/distribution-build "${headers[@]}"
