"""Invented data in each format that the answer benchmark reads."""

import csv
import gzip
import json

import pyarrow
import pyarrow.parquet

OPTIONS = ["(a) Try the oboe.", "(b) Back to the kiln, then?", "(c) It's, well,\nhard to say."]
PERSONA = {"role": "system", "content": "Current user persona: Name: Ilse Varga\nA secretive potter."}


def user(text, **more):
    return {"role": "user", "content": text, **more}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


def save(file, value):
    file.write_text(json.dumps(value, indent=1, ensure_ascii=False), "utf-8")
    return file


def save_lines(file, values):
    file.write_text("".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values), "utf-8")
    return file


def locomo():
    conversation = {
        "session_2_date_time": "9:05 am on 3 June, 2021",
        "session_2": [{"speaker": "Odile", "dia_id": "D2:1", "text": "I sold my kayak.", "blip_caption": "a jetty"}],
        "session_1_date_time": "4:30 pm on 1 May, 2021",
        "session_1": [
            {"speaker": "Odile", "dia_id": "D1:1", "text": "My ferret is called Pépin."},
            {"speaker": "Bram", "dia_id": "D1:2", "text": "I opened my bakery in 2019."},
        ],
    }
    qa = [
        {"question": "What is Odile's ferret called?", "answer": "Pépin", "category": 4, "evidence": ["D1:1"]},
        {"question": "When did Bram open his bakery?", "answer": 2019, "category": 2, "evidence": []},
        {"question": "What did Bram sell?", "adversarial_answer": "a kayak", "category": 5, "evidence": ["D2:1"]},
    ]
    return [{"sample_id": "pair-1", "conversation": conversation, "qa": qa}]


def longmemeval():
    instance = {
        "question_id": "q1",
        "question_type": "temporal-reasoning",
        "question": "How many days ago did I tune the harp?",
        "answer": 4,
        "question_date": "2022/03/14 (Mon) 08:00",
        "haystack_session_ids": ["answer_1", "filler_1"],
        "haystack_dates": ["2022/03/10 (Thu) 19:45", "2022/02/01 (Tue) 07:10"],
        "haystack_sessions": [[user("I tuned the harp today.", has_answer=True)], [user("Hello."), assistant("Hi.")]],
    }
    return [
        instance,
        {**instance, "question_id": "q2_abs", "question": "When did I tune the lute?", "answer": "Never said."},
    ]


def halumem():
    def session(day, text, answer):
        question = {
            "question": "Where does Teo live?",
            "answer": answer,
            "evidence": [{"memory_content": f"Teo's home is {answer}", "memory_type": "Persona Memory"}],
            "question_type": "Dynamic Update",
        }
        dialogue = [user(text, timestamp=f"Jan {day}, 2024, 10:00:05", dialogue_turn=0), assistant("Noted.")]
        times = {"start_time": f"Jan {day}, 2024, 10:00:00", "end_time": f"Jan {day}, 2024, 11:00:00"}
        return {**times, "dialogue": dialogue, "memory_points": [], "questions": [question]}

    filler = {**session("05", "What is nine squared?", "Unasked"), "is_generated_qa_session": True}
    sessions = [session("02", "I live in Ghent.", "Ghent"), filler, session("20", "I live in Tartu now.", "Tartu")]
    return [{"uuid": "u1", "persona_info": "Name: Teo Marsh; Gender: Male; Job: spy", "sessions": sessions}]


CONTEXT = [
    PERSONA,
    user("User: I love pottery."),
    assistant("Assistant: Lovely."),
    PERSONA,
    user("User: I gave up the oboe."),
    assistant("Assistant: I see."),
    user("User: I have a free evening."),
    assistant("Assistant: Back to the kiln, then?"),
]


def personamem(folder, **changes):
    def row(name, end, options):
        return {
            "persona_id": 0,
            "question_id": name,
            "question_type": f"type_{name}",
            "user_question_or_message": "I have a free evening.",
            "correct_answer": "(b)",
            "all_options": options,
            "shared_context_id": "c1",
            "end_index_in_shared_context": end,
        }

    rows = [row("late", 6, repr(OPTIONS)), row("early", 3, json.dumps(OPTIONS)) | changes]
    save_lines(folder / "shared_contexts_32k.jsonl", [{"c1": CONTEXT}])
    with (folder / "questions_32k.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return folder / "questions_32k.csv"


def packaged_personamem(folder):
    def document(number, messages):
        content = "\n\n".join(f"[{message['role'].upper()}] {message['content']}" for message in messages)
        return {"id": f"c1_{number}", "user_id": "c1", "content": content, "timestamp": None}

    def query(name, text):
        asked = f"User: Ilse Varga\n\n{text}"
        return {
            "id": name,
            "user_id": "c1",
            "query": asked + "\n\n" + "\n".join(OPTIONS),
            "gold_answers": [OPTIONS[1], "b"],
            "gold_ids": ["c1_0", "c1_1"],
            "meta": {"question_type": "ideas", "retrieval_query": asked},
        }

    files = {
        "documents": [document(0, CONTEXT[:3]), document(1, CONTEXT[3:])],
        "queries": [query("said", "User: I have a free evening."), query("new", "Any ideas?")],
    }
    for name, value in files.items():
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(value).encode()))
    return folder


def bench_row(source, context, question, answers, **metadata):
    empty = dict.fromkeys(["qa_pair_ids", "question_ids", "question_types", "question_dates"])
    about = {"source": source, **empty, **metadata}
    return {"context": context, "questions": [question], "answers": [answers], "metadata": about}


def save_parquet(file, rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file


def memoryagentbench(folder):
    facts = "\n".join(f"{number}. The keeper of tower {number % 50} is Warden {number}." for number in range(60))
    examples = "".join(f"Where has parcel {number} got to?\nlabel: {number % 7}\n\n" for number in range(60))
    chats = repr(["Chat Time: 2022/03/10 (Thu) 19:45", [user("I tuned the harp today.", has_answer=True)]])
    dated = {
        "question_ids": ["x_abs"],
        "question_types": ["multi-session"],
        "question_dates": ["2022/03/14 (Mon) 08:00"],
    }
    riddle = "Reply in JSON. Now Answer the Question: Who hid the key?\nA. The cook\nB. The aunt"
    rows = [
        bench_row("factconsolidation_sh_6k", facts, "Who keeps tower 3?", ["Warden 53"]),
        bench_row("icl_parcels", examples, "Where is my parcel?", ["4"]),
        bench_row("longmemeval_s*", chats, "When did I tune the lute?", ["Never said."], **dated),
        bench_row("detective_qa", "The aunt hid the key.", riddle, ["B. The aunt"]),
        bench_row("recsys_redial_full", "Try a film.", "Something gentle?", ["7", "8"]),
        bench_row("infbench_sum_eng_shots2", "A book.", "Sum it up.", ["A summary."]),
    ]
    (folder / "data").mkdir()
    save_parquet(folder / "data" / "All-00000-of-00001.parquet", rows)
    save(
        folder / "entity2id.json", {"<http://films.invalid/Slow_Tide_(1998_film)>": 7, "<http://films.invalid/Moth>": 8}
    )
    return folder
