# Lays out the stand-in for torch_npu, in the toolkit's folder of Python packages.

set(package python/site-packages/torch_npu)
set(sources ${PROJECT_SOURCE_DIR}/python/torch_npu)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/*.py ${sources}/*.cpp ${sources}/*.h)
foreach(file IN LISTS files)
  configure_file(${sources}/${file} ${toolkit}/${package}/${file} COPYONLY)
endforeach()
file(CONFIGURE OUTPUT ${toolkit}/${package}-2.1.0+ascsim.dist-info/METADATA CONTENT
     "Metadata-Version: 2.1\nName: torch-npu\nVersion: 2.1.0+ascsim\nSummary: ascsim's stand-in for torch_npu\n")

# What extensions build with. All that depends on PyTorch's version is inline, so one library serves every version.
toolkit_link(${package}/lib/libtorch_npu.so lib/libascsim.so)
toolkit_link(${package}/lib/ascsim lib/ascsim)
toolkit_link(${package}/include/ascsim include/ascsim)
toolkit_alias(include ${package}/include/third_party/acl/inc)

# torch_npu_headers(HEADER NAME...)
function(torch_npu_headers header)
  foreach(name IN LISTS ARGN)
    file(WRITE ${toolkit}/${package}/include/torch_npu/csrc/${name}.h "#include \"ascsim/torch/${header}\"\n")
  endforeach()
endfunction()

torch_npu_headers(streams.h core/npu/NPUFunctions core/npu/NPUGuard core/npu/NPUStream)
torch_npu_headers(extension.h aten/NPUNativeFunctions aten/common/from_blob core/npu/DeviceUtils core/npu/NPUException core/npu/NPUFormat
                  core/npu/npu_log framework/OpCommand framework/interface/EnvVariables framework/utils/CalcuOpUtil
                  framework/utils/OpAdapter framework/utils/OpPreparation npu/Module)
