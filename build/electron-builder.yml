extends: build/electron-builder-host.ts
# Also the AppUserModelID in electron/main.ts, and the name of the Windows login item.
appId: dsh-vacuum.app
artifactName: dsh-vacuum-${version}-${os}-${arch}.${ext}
icon: out/main/icons/app.png
directories:
  output: release
publish: null
extraMetadata:
  desktopName: dsh-vacuum.desktop

files:
  - out/**
  - dist/renderer/**
  # What native modules are compiled from.
  - '!node_modules/**/*.{c,cc,h}'
  - '!node_modules/koffi/{doc,vendor}{,/**}'
extraResources:
  - { from: LICENSE, to: licenses/LICENSE.txt }
  - { from: out/main/THIRD-PARTY-LICENSES.md, to: licenses/third-party-main.md }
  - { from: dist/renderer/THIRD-PARTY-LICENSES.md, to: licenses/third-party-window.md }
asarUnpack:
  - '**/*.node'
# Every native module uses Node-API, so the binaries that npm installed also load in Electron.
npmRebuild: false
electronLanguages: [en, en-US, zh-CN, zh_CN]

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

win:
  target: nsis
nsis:
  oneClick: true
  perMachine: false
  include: build/installer.nsh

mac:
  # macOS names cache directories after the bundle id, and Finder shows one that ends in `.app` as an application.
  appId: app.dsh-vacuum.desktop
  target: dmg
  category: public.app-category.utilities
  extendInfo:
    LSUIElement: true
    # Without it, notifications have no buttons.
    NSUserNotificationAlertStyle: alert

linux:
  target: [AppImage, deb]
  category: Utility
  executableName: dsh-vacuum-app
  syncDesktopName: true
  desktop:
    entry:
      Name: DSH Vacuum
  maintainer: The DSH Vacuum maintainers
# The default AppImage toolset needs libfuse2, and always passes `--no-sandbox`.
toolsets:
  appimage: 1.0.3
deb:
  packageName: dsh-vacuum
