((lambda_expression captures: (lambda_capture_specifier (lambda_default_capture)) @finding) @lambda
 (#is? @lambda device-lambda)
 (#link? @lambda one-sided-capture @variable)
 (#is? @lambda emitted))
