#compdef hearth

_hearth() {
  # @COMPLETION@

  local i word command database kind
  local -i position=1
  local -a choices expl
  for ((i = 2; i < CURRENT; i++)); do
    word=$words[i]
    if [[ $word == -* ]]; then
      [[ $word != --db ]] || database=$words[i+1]
      [[ $word != --db=* ]] || database=${word#*=}
      [[ -z $operands[$word] ]] || ((i++))
    elif [[ -n $command && -n $summaries[$command] ]]; then
      ((position++))
    elif [[ -n $command || $word != help ]]; then
      command+=${command:+ }$word
    fi
  done

  if ((i > CURRENT)) || compset -P 1 '--[^=]##='; then
    word=${${IPREFIX%=}:-$words[CURRENT-1]}
    kind=$operands[$word]
    [[ $kind != PATH ]] || kind=resource # one in an option does not start with the stack
  elif [[ $PREFIX == -* ]]; then
    for word in ${=flags[$command]:-$common_flags}; choices+=("$word:$meanings[$word]")
    _describe -t options option choices
    return
  elif [[ -z $summaries[$command] ]]; then
    local start=$command${command:+ } rest
    for word in ${(k)summaries}; do
      [[ $word == "$start"* ]] || continue
      rest=${word#"$start"}
      [[ $rest == *' '* ]] && choices+=(${rest%% *}) || choices+=("$rest:$summaries[$word]")
    done
    _describe -t commands command choices
    return
  else
    choices=(${=arguments[$command]})
    kind=$choices[position]
  fi

  case $kind in
    STACK | PATH)
      local -a where=(${database:+--db=${(Q)database/#\~/$HOME}})
      choices=(${(f)"$(${(Q)words[1]/#\~/$HOME} list $where 2>/dev/null)"})
      _wanted stacks expl stack compadd -- ${choices[2,-1]%% *}
      ;;
    FORMAT) _wanted formats expl format compadd -- ${=formats[$command]:-$formats[list]} ;;
    'text|json') _wanted formats expl format compadd text json ;;
    DIR) _files -/ ;;
    KEY=FILE) compset -P 1 '*=' && _files ;;
    FILE* | KEY_FILE) _files ;;
    *) _message ${kind:-'no more arguments'} ;;
  esac
}

_hearth "$@"
