name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the wheel and its checksums
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          cd dist
          sha256sum -- *.whl > checksums.txt
      - name: Check that the wheel installs, and has the tag's version
        run: |
          python -m pip install dist/*.whl
          test "v$(dejavu --version)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist

  # The only job that may write runs none of the project's or its dependencies' code.
  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" ./*.whl checksums.txt --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
