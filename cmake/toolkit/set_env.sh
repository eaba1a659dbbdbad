# Source this from bash or zsh, as you would the vendor's script of the same name.
eval "$("$(dirname "$(readlink -f "${BASH_SOURCE:-$0}")")/bin/ascsim" env)"
