; The Windows installer: for one user, so it needs no administrator.
; WORK is the build's folder, with the bundle, the icon and facts.nsh. DIST is where the installer goes.

Unicode true
!include "${WORK}\facts.nsh"
!include LogicLib.nsh
!include MUI2.nsh

!define APP "$INSTDIR\artmap-studio.exe"
!define CLASSES "Software\Classes"
!define PROJECT "ARTMAPStudio.Project"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\ARTMAPStudio"

Name "${NAME}"
OutFile "${DIST}\${FILE}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
BrandingText "${NAME} ${VERSION}"
!ifdef QUICK
    SetCompressor zlib
!else
    SetCompressor /SOLID lzma
!endif

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileDescription "${NAME} installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "${COPYRIGHT}"

!define MUI_ICON "${WORK}\artmap-studio\icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs ${NAME} for you alone, so it needs no administrator.$\r$\n$\r$\n\
    It will be in the Start menu, and a double-click on a project will open it."
!define MUI_FINISHPAGE_RUN "${APP}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Going on would leave half of one version and half of another.
!macro RequireClosed program
    ${DoWhile} ${FileExists} "$INSTDIR\${program}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${NAME} is running. Close it, then choose Retry." \
            /SD IDCANCEL IDRETRY +2
        Abort "${NAME} is running. Nothing was changed."
    ${Loop}
!macroend

; Only what the installer put there: the user may have saved work in the same folder.
!macro RemoveProgram
    !insertmacro RequireClosed artmap-studio.exe
    !insertmacro RequireClosed artmap.exe
    ${If} ${FileExists} "$INSTDIR\_internal\artmap_studio\*.*"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    Delete "${APP}"
    Delete "$INSTDIR\artmap.exe"
    Delete "$INSTDIR\LICENCES.txt"
!macroend

!macro RefreshAssociations
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${WORK}\frozen\artmap-studio\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    SetOutPath "$DOCUMENTS" ; where the shortcut starts, and so where the first file dialog does
    CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${APP}"

    WriteRegStr HKCU "${CLASSES}\.artmap" "" "${PROJECT}"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}" "" "${NAME} project"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}\DefaultIcon" "" '"${APP}",0'
    WriteRegStr HKCU "${CLASSES}\${PROJECT}\shell\open\command" "" '"${APP}" "%1"'
    !insertmacro RefreshAssociations

    WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${APP}"
    WriteRegStr HKCU "${LISTING}" Publisher "${NAME}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

; Preferences and unsaved work that could be recovered are left alone.
Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\${NAME}.lnk"
    RMDir /r "$LOCALAPPDATA\artmap-studio\Cache"

    ReadRegStr $0 HKCU "${CLASSES}\.artmap" ""
    ${If} $0 == "${PROJECT}"
        DeleteRegKey HKCU "${CLASSES}\.artmap"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\${PROJECT}"
    DeleteRegKey HKCU "${LISTING}"
    !insertmacro RefreshAssociations
SectionEnd
