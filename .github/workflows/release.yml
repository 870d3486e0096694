# Every address comes from the repository in which this runs. CONTRIBUTING.md lists its secrets.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Check that the tag is the version
        run: test "v$(cargo pkgid --package throughline | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: cargo xtask install archive shell npm wheel --target "$TARGET"
      - name: Run the main job on an old system and on a musl system
        if: runner.os == 'Linux'
        run: |
          for image in centos:7 alpine:3; do
            docker run --rm --volume "$PWD:/checkout:ro" "$image" \
              "/checkout/target/$TARGET/release/throughline" recall "add a login flow" \
              --from /checkout/examples/history.jsonl | grep "Never expose internal database IDs"
          done
      - run: cargo xtask dist --target "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*

  github:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v4
        with:
          path: target/dist
          merge-multiple: true
      - run: cargo xtask release --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - working-directory: target/dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .
          gh release create "$GITHUB_REF_NAME" --generate-notes ./*

  npm:
    needs: github
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          registry-url: https://registry.npmjs.org
      - run: gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.tgz'
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish the binaries, and then the package that depends on them
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}
          for file in throughline-*-*-"$version".tgz throughline-"$version".tgz; do
            # A second attempt goes on where the first stopped.
            npm view "${file%-"$version".tgz}@$version" version 2>/dev/null | grep -q . || npm publish "./$file"
          done

  homebrew:
    needs: github
    runs-on: macos-15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.HOMEBREW_TAP || github.repository }}
          ref: ${{ !vars.HOMEBREW_TAP && github.event.repository.default_branch || '' }}
          token: ${{ secrets.HOMEBREW_TAP_TOKEN || github.token }}
      - run: gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern throughline.rb --dir Formula --clobber
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Commit the formula
        run: |
          git add Formula/throughline.rb
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com" \
            commit --message "Update throughline to $GITHUB_REF_NAME"
      - name: Install it with Homebrew
        run: |
          brew tap local/throughline "file://$PWD"
          brew install local/throughline/throughline
          brew test local/throughline/throughline
      - run: git push
