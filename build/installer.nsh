; Removes what the app registers while it runs. An update also runs the uninstaller, and must keep these.
!macro customUnInstall
  ${ifNot} ${isUpdated}
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "${APP_ID}"
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run" "${APP_ID}"
    DeleteRegKey HKCU "Software\Classes\CLSID\{0FD1209C-7028-4066-8C25-8CDAD30A213D}"
  ${endIf}
!macroend
