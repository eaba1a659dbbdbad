# Completion of ascsim for fish. Where ascsim offers no words, the shell offers files.
function __ascsim_offers
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1]
    ascsim completion -- $words "$current" 2>/dev/null
end
complete -c ascsim -n '__ascsim_offers | string length -q' -f -a '(__ascsim_offers)'
