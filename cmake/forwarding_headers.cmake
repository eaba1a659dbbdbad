# The vendor splits its interface over many headers, and programs include them by name. Each is written into the
# toolkit's include folder as one line that includes ours.

# forward_to(HEADER NAME...)
function(forward_to header)
  foreach(name IN LISTS ARGN)
    if(NOT EXISTS ${PROJECT_SOURCE_DIR}/include/ascendc/${name})
      file(WRITE ${toolkit}/include/${name} "#include \"${header}\"\n")
    endif()
  endforeach()
endfunction()

set(interfaces
    atomic block_sync cache common conv2d data_copy determine_compute_sync dump_tensor fixpipe gemm limits list_tensor
    mm mm_bitmode proposal scalar set_atomic swap_mem sys_var utils vec_bilinearinterpolation vec_binary
    vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast
    vec_reduce vec_scatter vec_ternary_scalar vec_transpose vec_unary vec_vconv vec_vpadding)
list(TRANSFORM interfaces REPLACE ".+" "operator_\\0_intf")
set(structs aipp binary brcb conv2d data_copy fixpipe gather mm proposal transpose unary vdeq)
list(TRANSFORM structs PREPEND struct_)
foreach(name IN LISTS interfaces structs ITEMS
        base_types basic_intf common cube_intf event log macros operator_coord operator_dump_tensor_intf_impl
        operator_intf operator_layout operator_tensor_trait prof_trace_intf tensor tpipe type utils vec_intf)
  forward_to(kernel_operator.h kernel_${name}.h basic_api/kernel_${name}.h)
endforeach()

foreach(name IN ITEMS algorithm cmath tuple type_traits utility)
  forward_to(language/std.h std/${name}.h utils/std/${name}.h)
endforeach()
forward_to(debug/assertion.h utils/debug/asc_assert.h)
forward_to(debug/dump.h utils/debug/asc_dump.h)
forward_to(debug/printf.h utils/debug/asc_printf.h)
forward_to(debug/stamps.h utils/debug/asc_time.h)
forward_to(tikicpulib.h kern_fwk.h stub_def.h)
forward_to(acl/acl.h acl/acl_base_rt.h acl/acl_mdl.h acl/acl_op.h acl/acl_op_compiler.h)
forward_to(platform/platform_infos_def.h platform/platform_info.h)
forward_to(tiling/platform/platform_ascendc.h platform_ascendc.h platform/platform_ascendc.h
           utils/tiling/platform/platform_ascendc.h)
