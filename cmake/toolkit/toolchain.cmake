# Inside `ascsim env`, CMake reads this before any project. A project's presets name the toolkit's path on its author's
# machine, so that path is replaced.
set(ASCEND_CANN_PACKAGE_PATH "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The toolkit's stand-in" FORCE)
