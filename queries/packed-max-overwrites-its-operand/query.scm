((call_expression function: (identifier) @name arguments: (argument_list . (_) @value)) @finding
 (#match? @name "^__vib(max|min)_[su]16x2$")
 (#is? @finding emitted)
 (#is? @finding in-place))
