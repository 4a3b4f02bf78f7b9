name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    # Each system builds its own, because npm installs native modules for the machine it runs on.
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            display: xvfb-run --auto-servernum
          - os: macos-latest
          - os: macos-26-intel
          - os: windows-latest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/set-up

      - name: Check that the tag matches the version
        if: github.ref_type == 'tag'
        run: |
          version=$(node --print "require('./package.json').version")
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json has version $version."
            exit 1
          fi

      - name: Record the repository, for the link to releases and the deb's home page
        run: |
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm pkg set repository.type=git "repository.url=git+$url.git" "homepage=$url"

      # Before the installers, because npm would also pack out/main/index.js.
      - name: Pack the CLI
        if: runner.os == 'Linux'
        run: mkdir release && npm pack --pack-destination release

      - name: Build the installers
        env:
          CSC_LINK: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ secrets.MAC_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ secrets.APPLE_APP_SPECIFIC_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
        run: |
          # electron-builder takes an empty value for a path.
          [ -n "$CSC_LINK" ] || unset CSC_LINK CSC_KEY_PASSWORD
          npm run package -- --publish never

      # Before the tests, so that the installers can be inspected if a test fails.
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: |
            release/dsh-vacuum-*
            !release/*.blockmap
          if-no-files-found: error

      - name: Install the deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes fuse3 ./release/*.deb
          echo "PACKAGED_APP=/opt/dsh-vacuum/dsh-vacuum-app" >> "$GITHUB_ENV"

      - name: Install from the dmg, and verify the signature
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/dmg" release/*.dmg
          app="$RUNNER_TEMP/DSH Vacuum.app"
          ditto "$RUNNER_TEMP/dmg/DSH Vacuum.app" "$app"
          codesign --verify --deep --strict "$app"
          echo "PACKAGED_APP=$app/Contents/MacOS/DSH Vacuum" >> "$GITHUB_ENV"

      - name: Run the NSIS installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $directory = "$env:RUNNER_TEMP\dsh-vacuum"
          Start-Process (Get-Item release\*.exe).FullName -ArgumentList '/S', "/D=$directory" -Wait
          "PACKAGED_APP=$directory\DSH Vacuum.exe" >> $env:GITHUB_ENV

      - name: Test in real Electron, and the installed app
        run: ${{ matrix.display }} npx vitest run test/electron/runtime test/packaging/packaged-app

      - name: Test the AppImage
        if: runner.os == 'Linux'
        run: PACKAGED_APP=$(realpath release/*.AppImage) ${{ matrix.display }} npx vitest run test/packaging/packaged-app

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum dsh-vacuum-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dsh-vacuum-* SHA256SUMS
