# shellcheck shell=bash disable=SC2154
# Completion of hearth, for the bash-completion package.

# Unlike compgen -W, it expands nothing, so a name from a database stays text.
_hearth_offer() {
  local word
  for word; do
    [[ $word != "$cur"* ]] || COMPREPLY+=("$word")
  done
}

_hearth_offer_words() {
  local -a choices
  read -ra choices <<<"$1"
  _hearth_offer "${choices[@]}"
}

_hearth_offer_stacks() {
  local name
  while read -r name _; do
    _hearth_offer "$name"
  done < <("${words[0]/#\~/$HOME}" list ${database:+--db "${database/#\~/$HOME}"} 2>/dev/null |
    tail -n +2)
}

# The word that comes next in each command that starts with the given ones.
_hearth_offer_commands() {
  local name
  for name in "${!summaries[@]}"; do
    [[ $name == "$1"* ]] || continue
    name=${name#"$1"}
    _hearth_offer "${name%% *}"
  done
}

_hearth() {
  local cur prev words cword split
  _init_completion -s -n : || return
  # @COMPLETION@

  local i word command='' database='' position=0 kind=''
  for ((i = 1; i < cword; i++)); do
    word=${words[i]}
    if [[ $word == -* ]]; then
      [[ $word != --db ]] || database=${words[i + 1]}
      [[ $word != --db=* ]] || database=${word#*=}
      [[ ! ${operands[$word]-} ]] || ((i++))
    elif [[ $command && ${summaries[$command]-} ]]; then
      ((position++))
    elif [[ $command || $word != help ]]; then
      command+=${command:+ }$word
    fi
  done

  if [[ $split == true ]] || ((i > cword)); then
    kind=${operands[$prev]-}
    [[ $kind != PATH ]] || kind='' # one in an option does not start with the stack
  elif [[ $cur == -* ]]; then
    _hearth_offer_words "${flags[${command:-none}]-$common_flags}"
  elif [[ ! ${summaries[${command:-none}]-} ]]; then
    _hearth_offer_commands "$command${command:+ }"
  else
    local -a kinds
    read -ra kinds <<<"${arguments[$command]}"
    kind=${kinds[position]-}
  fi

  case $kind in
    STACK | PATH) _hearth_offer_stacks ;;
    FORMAT) _hearth_offer_words "${formats[${command:-none}]-${formats[list]}}" ;;
    'text|json') _hearth_offer text json ;;
    DIR) _filedir -d ;;
    FILE* | KEY_FILE) _filedir ;;
  esac
}

complete -F _hearth hearth
