// The commands, in the order of --help.
ASCSIM_COMMAND(run)
ASCSIM_COMMAND(test)
ASCSIM_COMMAND(profile)
ASCSIM_COMMAND(tune)
ASCSIM_COMMAND(batch)
ASCSIM_COMMAND(calibrate)
ASCSIM_COMMAND(explain)

ASCSIM_COMMAND(gen)
ASCSIM_COMMAND(editor)
ASCSIM_COMMAND(install)
ASCSIM_COMMAND(cc)
ASCSIM_COMMAND(env)
ASCSIM_COMMAND(link)
ASCSIM_COMMAND(socs)
ASCSIM_COMMAND(api)
ASCSIM_COMMAND(completion)

// Stand-ins for the vendor's programs.
ASCSIM_COMMAND(msopgen)
ASCSIM_COMMAND(msopprof)
ASCSIM_COMMAND(msopst)
ASCSIM_COMMAND(msprof)
ASCSIM_COMMAND(mssanitizer)
ASCSIM_COMMAND(npu_smi)
ASCSIM_COMMAND(op_build)
ASCSIM_COMMAND(opc)

// What our own CMake functions and torch_npu start.
ASCSIM_COMMAND(opbuild)
ASCSIM_COMMAND(plugin)

// What a Ray worker starts.
ASCSIM_COMMAND(work)
