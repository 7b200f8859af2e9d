# The man page and bash completion. The program writes both, so they follow its tables.
function(mathaudit_document form file destination)
  set(path "${PROJECT_BINARY_DIR}/documents/${file}")
  add_custom_command(OUTPUT "${path}"
    COMMAND mathaudit --generate ${form} --output "${path}" DEPENDS mathaudit VERBATIM)
  add_custom_target(mathaudit_${form} ALL DEPENDS "${path}")
  install(FILES "${path}" DESTINATION "${destination}")
endfunction()

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/documents")
mathaudit_document(man mathaudit.1 "${CMAKE_INSTALL_MANDIR}/man1")
mathaudit_document(bash mathaudit "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
