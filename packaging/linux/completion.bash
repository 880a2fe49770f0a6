# shellcheck shell=bash
# Completes both programs from their own --help.
_lowerdeck() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${COMP_WORDS[0]/#\~/$HOME}") choices
  if [[ ${command[0]} == *-cli ]] && ((COMP_CWORD > 1)); then command+=("${COMP_WORDS[1]}"); fi
  local help
  help=$("${command[@]}" --help 2>/dev/null)

  if [[ $word == -* ]]; then
    choices=$(grep -o '^  -[^ ]*' <<<"$help" | grep -oE -- '--[a-z0-9-]+')
  elif [[ ${command[0]} == *-cli ]] && ((COMP_CWORD == 1)); then
    choices=$(sed -n '/^Subcommands:/,$ s/^  \([a-z-]\+\).*/\1/p' <<<"$help")
  else
    choices=$(awk -v flag="$previous" \
      '$1 == flag && $2 ~ /^[a-z0-9-]+(\|[a-z0-9-]+)+$/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _lowerdeck lowerdeck lowerdeck-cli
