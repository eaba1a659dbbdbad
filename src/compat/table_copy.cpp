#include "ascsim/isa/rules.h"
#include "movement/data_copy.h"

void ascsim::compat::copy_to_table(const isa::Address& /*dst*/, const isa::Address& /*src*/, isa::DType /*dst_type*/,
                                   isa::DType /*src_type*/, const AscendC::DataCopyParams& /*params*/, Site site) {
  isa::not_implemented(site, "DataCopy to the bias table or the fixpipe buffer");
}
