// The tokens of Spark SQL.
//
// The lexer reads ASCII: src/syntax/tokens.cpp shows it a Unicode space as spaces, and any other byte above 127 as
// DEL. Keywords are lexed as WORD, and src/syntax/keywords.cpp then gives them their types, whatever their case.
lexer grammar SqlLexer;

// Each keyword is spelt as its name, without a trailing underscore.
tokens {
  ADD, AGGREGATE, ALL, ALTER, ANALYZE, AND, ANTI, ANY, ARRAY, AS, ASC, BETWEEN, BOTH, BY, CACHE, CASCADE, CASE, CAST,
  CATALOG, CHANGE, CLEAR, CLUSTER, CLUSTERED, COLLATE, COLUMN, COLUMNS, COMMENT, CREATE, CROSS, CUBE, CURRENT, DATABASE,
  DECLARE, DEFAULT, DELETE, DESC, DESCRIBE, DETERMINISTIC, DIRECTORY, DISTINCT, DISTRIBUTE, DIV, DROP, ELSE, END,
  ESCAPE, EXCEPT, EXCLUDE, EXECUTE, EXISTS, EXPLAIN, EXTEND, EXTENDED, EXTERNAL, FALSE_, FILTER, FIRST, FOLLOWING, FOR,
  FORMATTED, FROM, FULL, FUNCTION, FUNCTIONS, GLOBAL, GROUP, GROUPING, HAVING, IF, IGNORE, ILIKE, IN, INCLUDE, INNER,
  INSERT, INTERSECT, INTERVAL, INTO, IS, JOIN, LANGUAGE, LAST, LATERAL, LEADING, LEFT, LIKE, LIMIT, LOCATION, MAP,
  MATCHED, MERGE, MINUS, MSCK, NAMESPACE, NATURAL, NOT, NULLS, NULL_, OFFSET, ON, OPTIMIZE, OPTIONS, OR, ORDER, OUTER,
  OVER, OVERWRITE, PARTITION, PARTITIONED, PARTITIONS, PIVOT, PLACING, PRECEDING, PROPERTIES, PURGE, QUALIFY, QUERY,
  RANGE, RECURSIVE, REFRESH, REGEXP, RENAME, REPAIR, REPEATABLE, REPLACE, RESET, RESPECT, RESTRICT, RETURN, RETURNS,
  RIGHT, RLIKE, ROLLUP, ROW, ROWS, SCHEMA, SELECT, SEMI, SET, SETS, SHOW, SOME, SORT, SQL, STRUCT, TABLE, TABLES,
  TABLESAMPLE, TBLPROPERTIES, TEMP, TEMPORARY, THEN, TIME, TO, TRAILING, TRUE_, TRUNCATE, TRY_CAST, UNCACHE, UNION,
  UNKNOWN, UNPIVOT, UNSET, UPDATE, USE, USING, VACUUM, VALUES, VAR, VARIABLE, VIEW, WHEN, WHERE, WINDOW, WITH, WITHIN,
  WITHOUT, ZONE,
  // YEAR, DAYS and the like, where they belong to an interval.
  INTERVAL_UNIT,
  // An IN that no list follows.
  BARE_IN,
  // A USING that a list follows.
  JOIN_USING,
  // A parenthesis around a query.
  QUERY_OPEN
}

OPEN          : '(';
CLOSE         : ')';
OPEN_BRACKET  : '[';
CLOSE_BRACKET : ']';
COMMA         : ',';
DOT           : '.';
SEMICOLON     : ';';
COLON         : ':';
DOUBLE_COLON  : '::';
ARROW         : '->';
FAT_ARROW     : '=>';
BANG          : '!';
TILDE         : '~';
PLUS          : '+';
DASH          : '-';
STAR          : '*';
SLASH         : '/';
PERCENT       : '%';
AMPERSAND     : '&';
CARET         : '^';
BAR           : '|';
DOUBLE_BAR    : '||';
PIPE          : '|>';
SHIFT_LEFT    : '<<';
EQUAL         : '=';
LESS          : '<';
GREATER       : '>';
DIAMOND       : '<>';
COMPARISON    : '==' | '!=' | '<=' | '>=' | '<=>' | '!<' | '!>';

NUMBER : DIGIT+ [lLsSyY] | (DIGIT+ ('.' DIGIT*)? | '.' DIGIT+) ([eE] [+-]? DIGIT+)? ([dDfF] | [bB] [dD])?;

STRING
  : '\'' (~['\\] | '\\' . | '\'\'')* '\''
  | '"' (~["\\] | '\\' . | '""')* '"'
  | [rR] '\'' ~'\''* '\''
  | [rR] '"' ~'"'* '"'
  ;

WORD        : [a-zA-Z0-9_\u007F]+;
QUOTED_WORD : '`' (~'`' | '``')* '`';

SPACE        : [ \t\n\f\r\u000B]+ -> skip;
LINE_COMMENT : '--' ('\\\n' | ~[\r\n])* -> skip;
// A hint only tunes a plan, so it is a comment too.
OPEN_COMMENT : '/*' -> skip, pushMode(IN_COMMENT);

UNCLOSED_QUOTE : ['"`];
STRAY          : .;

fragment DIGIT : [0-9];

// Comments nest, but a hint inside one opens nothing.
mode IN_COMMENT;

INNER_COMMENT : '/*' -> skip, pushMode(IN_COMMENT);
CLOSE_COMMENT : '*/' -> skip, popMode;
COMMENT_TEXT  : (~[*/]+ | '/*+' | .) -> skip;
