// Package table reads a column of times and a column of values from CSV as people save it, from JSON Lines, and from
// SQLite. It finds the separator, the header, the columns and their spelling; where the file does not tell, its error
// names the doubt and the option that settles it.
//
// These need no option:
//
//	layout      commas, semicolons, tabs, bars or spaces; notes or a smaller table above the real one;
//	            several header rows, or none; rows in any order
//	the column  the only one of numbers, or one called value, price, close, last, reading or the feed's name
//	numbers     1.234,50  $12  21.5 °C; (12), 12- and 12 DR are negative
//	dates       2024-01-31  31.01.2024  31 Jan 2024  202401  2024.5; Unix times; a spreadsheet's day numbers;
//	            1/31/65 is in the past
//	times       a column of their own, also of hours from 1 to 24; a zone in the header, such as Time (UTC)
//	statements  several payments on one day are all kept, in order
//
// In the hour that clocks repeat, the order of the rows decides. A row such as 1.2M, or one in another unit or currency
// than the first rows have, is set aside.
package table
