# The vendor splits its interface over many headers, and programs include them by name. include/vendor has the usual names.
# The others are written into the toolkit's include folder, each as one line.

# forward_to(HEADER NAME...)
function(forward_to header)
  foreach(name IN LISTS ARGN)
    if(NOT EXISTS ${PROJECT_SOURCE_DIR}/include/vendor/${name})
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
  forward_to(ascsim/api/language/std.h std/${name}.h utils/std/${name}.h)
endforeach()
forward_to(ascsim/api/debug/assertion.h utils/debug/asc_assert.h)
forward_to(ascsim/api/debug/dump.h utils/debug/asc_dump.h)
forward_to(ascsim/api/debug/printf.h utils/debug/asc_printf.h)
forward_to(ascsim/api/debug/stamps.h utils/debug/asc_time.h)
forward_to(tikicpulib.h kern_fwk.h stub_def.h)
forward_to(acl/acl.h acl/acl_base_rt.h acl/acl_mdl.h acl/acl_op.h acl/acl_op_compiler.h)
forward_to(platform/platform_infos_def.h platform/platform_info.h)
forward_to(tiling/platform/platform_ascendc.h platform_ascendc.h platform/platform_ascendc.h
           utils/tiling/platform/platform_ascendc.h)

# high_level_names(FAMILY API...)
function(high_level_names family)
  foreach(api IN LISTS ARGN)
    forward_to(kernel_operator.h lib/${family}/${api}.h adv_api/${family}/${api}.h)
    forward_to(tiling/tiling_api.h lib/${family}/${api}_tiling.h adv_api/${family}/${api}_tiling.h
               tiling/${family}/${api}_tiling.h tiling/${api}/${api}_tiling.h)
  endforeach()
endfunction()

high_level_names(activation geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflash softmaxflashv2
                 softmaxflashv3 softmaxgrad swiglu swish)
high_level_names(filter dropout)
high_level_names(index arithprogression)
high_level_names(math acos acosh asin asinh atan atanh axpy ceil clamp cos cosh cumsum digamma erf erfc exp floor fmod
                 frac hypot is_finite is_inf is_nan lgamma log power rint round sign sin sincos sinh tan tanh trunc where
                 xor)
high_level_names(normalization batchnorm deepnorm groupnorm layernorm layernormgrad layernormgradbeta normalize rmsnorm
                 welfordfinalize)
high_level_names(pad broadcast pad)
high_level_names(quantization ascend_antiquant ascend_dequant ascend_quant)
high_level_names(reduce mean reduce reduce_xor_sum sum)
high_level_names(select selectwithbytesmask)
high_level_names(sort sort topk)
high_level_names(transpose confusion_transpose transdata)
forward_to(kernel_operator.h adv_api/kernel_api.h lib/kernel_api.h adv_api/utils/init_global_memory.h
           adv_api/cube_group/cube_group_intf.h)
forward_to(tiling/tiling_api.h adv_api/tiling_api.h tiling_api.h adv_api/matmul/matmul_tiling.h
           adv_api/matmul/bmm_tiling.h tiling/matmul/matmul_tiling.h tiling/matmul/bmm_tiling.h)
forward_to(lib/matmul_intf.h adv_api/matmul_intf.h adv_api/matmul/matmul_intf.h adv_api/matmul/matmul.h)
forward_to(kernel_tiling/kernel_tiling.h lib/matrix/matmul/tiling.h lib/matmul/tiling.h adv_api/matmul/tiling.h)
forward_to(kernel_operator.h impl/dav_c220/kernel_operator_reg_others_impl.h)
forward_to(acl/acl.h runtime/rt_ffts.h experiment/runtime/runtime/rt_ffts.h)
forward_to(op_common/op_host/util/fp16.h opdev/fp16_t.h opdev/bfloat16.h aclnn/opdev/fp16_t.h aclnn/opdev/bfloat16.h)

# Registers and SIMT.
foreach(name IN ITEMS addrreg copy datacopy gather_mask histograms maskreg membar pack struct vec_arange vec_binary
        vec_binary_scalar vec_cmpsel vec_duplicate vec_fused vec_interleave vec_reduce vec_ternary_scalar vec_unary vec_vconv)
  forward_to(kernel_operator.h basic_api/reg_compute/kernel_reg_compute_${name}_intf.h)
endforeach()
foreach(name IN ITEMS intf utils)
  forward_to(kernel_operator.h basic_api/reg_compute/kernel_reg_compute_${name}.h reg_compute/kernel_reg_compute_${name}.h)
endforeach()
foreach(name IN ITEMS asc_bf16 asc_fp16 asc_fp8 asc_simt common_functions device_atomic_functions device_functions
        device_sync_functions device_types device_warp_functions math_constants math_functions vector_functions
        cpp/kernel_simt_intf cpp/kernel_simt_math_intf cpp/kernel_simt_warp_level_intf)
  forward_to(kernel_operator.h simt_api/${name}.h)
endforeach()
forward_to(ascsim/api/simt/groups.h simt_api/cooperative_groups.h)

# Hand-written aclnn functions.
foreach(name IN ITEMS aicpu/aicpu_task common_types data_type_utils format_utils framework_op make_op_executor op_def op_dfx
        op_errno op_executor op_log platform shape_utils small_vector tensor_view_utils)
  forward_to(ascsim/host/opdev/opdev.h opdev/${name}.h aclnn/opdev/${name}.h)
endforeach()
forward_to(aclnn/aclnn_base.h aclnn_util.h aclnnop/aclnn_util.h)
forward_to(ascsim/host/opdev/checks.h aclnn_kernels/common/op_error_check.h)
foreach(name IN ITEMS cast contiguous reshape slice transdata transpose)
  forward_to(ascsim/host/opdev/built_in.h aclnn_kernels/${name}.h)
endforeach()
forward_to(ascsim/host/opdev/built_in.h level0/broadcast_to.h level0/fill.h level0/squeeze.h level0/unsqueeze.h
           conversion/broadcast_to/op_api/broadcast_to.h conversion/fill/op_api/fill.h
           conversion/squeeze/op_host/op_api/squeeze.h conversion/unsqueeze/op_host/op_api/unsqueeze.h)

# Logs and graphs.
forward_to(ascsim/host/log/slog.h slog.h toolchain/slog.h toolchain/log_types.h base/alog_pub.h base/dlog_pub.h
           base/log_types.h dlog_pub.h)
forward_to(ascsim/host/log/err_msg.h base/err_msg.h log/error_code.h)
forward_to(ascsim/host/graph/operator.h graph/operator.h)
forward_to(ascsim/host/graph/operator_reg.h graph/operator_reg.h)
forward_to(ascsim/host/register/plugin.h register/register.h)

# Operator projects.
forward_to(register/op_impl_registry.h register/op_impl_kernel_registry.h)
forward_to(register/op_def_registry.h register/op_def.h register/op_config_registry.h)
forward_to(exe_graph/runtime/infer_shape_context.h exe_graph/runtime/infer_datatype_context.h
           exe_graph/runtime/infer_shape_range_context.h)
forward_to(exe_graph/runtime/tiling_context.h exe_graph/runtime/tiling_parse_context.h exe_graph/runtime/tiling_data.h)
forward_to(exe_graph/runtime/tensor.h exe_graph/runtime/storage_shape.h exe_graph/runtime/storage_format.h
           exe_graph/runtime/runtime_tensor.h)
forward_to(exe_graph/runtime/runtime_attrs.h exe_graph/runtime/continuous_vector.h)
forward_to(tiling/context/context_builder.h utils/context/context_builder.h)
# The repositories of operators also search exe_graph/ itself.
foreach(name IN ITEMS continuous_vector extended_kernel_context infer_datatype_context infer_shape_context
        infer_shape_range_context runtime_attrs runtime_tensor shape storage_format storage_shape tensor tiling_context
        tiling_data tiling_parse_context)
  forward_to(exe_graph/runtime/${name}.h runtime/${name}.h)
endforeach()
forward_to(ascendc/host_api/tiling/template_argument.h tiling/template_argument.h utils/tiling/template_argument.h)

# The repositories of operators reach their shared helpers from three levels.
function(forward_shared header)
  foreach(name IN LISTS ARGN)
    string(REGEX REPLACE "^op_host/" "" short ${name})
    forward_to(op_common/${header} op_common/${name} ${name} ${short})
  endforeach()
endfunction()

foreach(name IN ITEMS log/log.h op_api/op_util.h torch_extension/tiling_utils_math.h op_host/util/const_util.h
        op_host/util/math_util.h op_host/util/platform_util.h op_host/util/shape_util.h op_kernel/platform_util.h)
  forward_shared(${name} ${name})
endforeach()
forward_shared(op_host/util/fp16.h op_host/util/fp16.h op_host/util/bfloat16.h)
forward_shared(op_host/infershape_util.h op_host/infershape_elewise_util.h op_host/infershape_broadcast_util.h
               op_host/infershape_reduce_util.h)
forward_shared(op_host/tiling_base_util.h op_host/tiling_base_util.h op_host/tiling_util.h tiling_base/tiling_util.h)
forward_shared(op_host/tiling_base_class.h op_host/tiling_base_class.h op_host/tiling_base.h tiling_base/tiling_base.h
               op_host/tiling_templates_registry.h op_host/math_tiling_templates_registry.h
               tiling_base/tiling_templates_registry.h)
