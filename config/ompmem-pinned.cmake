# For -DCMAKE_PROJECT_INCLUDE: builds every target of a project with -foffload-memory=pinned.
find_package(ompmem REQUIRED CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}" NO_DEFAULT_PATH)
link_libraries($<BUILD_INTERFACE:ompmem::pinned>)
