# iskra_install(<target> <folder> <library folder> [<install argument>...])
#
# Installs a binary with the libraries that it needs, but for the system's, so that it runs without the environment
# that built it.
function(iskra_install target folder libraries)
  install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()")
  install(TARGETS ${target} ${ARGN} RUNTIME_DEPENDENCIES POST_EXCLUDE_REGEXES "^(/usr)?/lib"
          RUNTIME DESTINATION ${folder} LIBRARY DESTINATION ${libraries})
  file(RELATIVE_PATH way /${folder} /${libraries})
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/${way}"
                                             INSTALL_RPATH_USE_LINK_PATH ON)
  # conda-forge's compiler adds its own folder to every search path.
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\"
                     NEW_RPATH \"\$ORIGIN/${way}\")")
endfunction()
